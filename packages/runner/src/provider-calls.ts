import {
  type AttemptLimits,
  type Delivery,
  type FetchFrame,
  type FetchReply,
  isPlanned,
  LIMITS,
} from '@tokenward/contracts';
import { planCall, type PlannedCall } from '@tokenward/egress';
import { GuestError } from '@tokenward/sandbox';
import { sha256 } from '@tokenward/schemas';
import pLimit from 'p-limit';
import type { Credentials } from './credentials.js';
import { DirectWrites } from './direct-writes.js';
import { CallStopped } from './host.js';
import { tracesIn } from './made-up.js';
import { PlannedWrites, type Position, requestOf } from './planned-writes.js';
import { Recording, sizeOf } from './recording.js';
import { Sender } from './sender.js';
import type { AttemptSetting } from './setting.js';
import { Timeline } from './timeline.js';

const ENDED = new GuestError('attempt_lost', 'The attempt has ended.');

/** The attempt holds a write by then, so it ends in a plan and nobody sees this. */
const planningEnds = (): GuestError => new GuestError('action_failed', 'Planning has ended.');

/** Takes an attempt's calls as the Action begins them, and has each one replayed, refused, held or sent. */
export class ProviderCalls {
  readonly sender: Sender;
  readonly recording: Recording;
  readonly plan: PlannedWrites;
  readonly timeline: Timeline;

  readonly #direct: DirectWrites | undefined;
  readonly #stop = new AbortController();
  /** Calls are judged one after another, and nothing is delivered meanwhile. */
  #admitting = Promise.resolve();
  /** Writes go one at a time, and in format 1 so does every call. */
  readonly #inTurn = pLimit(1);
  readonly #underWay: Promise<unknown>[] = [];
  readonly #equalCalls = new Map<string, number>();
  readonly #planKeys = new Set<string>();
  readonly #heldUrls = new Set<string>();
  /** Those that calls had before any reply was made up. */
  readonly #innocentTraces = new Set<string>();
  #madeUp = false;
  /** By call, the bytes of its request and reply that wait in our memory. */
  readonly #undelivered = new Map<number, number>();
  readonly #counts = { begun: 0, limited: 0, bytes: 0 };

  constructor(
    private readonly setting: AttemptSetting,
    private readonly limits: AttemptLimits,
    private readonly credentials: Credentials,
    private readonly records: boolean,
  ) {
    this.sender = new Sender(setting, limits, credentials);
    this.recording = new Recording(setting.record);
    this.plan = new PlannedWrites(setting, this.sender, this.recording, this.#inTurn);
    this.timeline = new Timeline(
      setting.record?.replay,
      (key) => this.plan.isUnderWay(key),
      this.#stop.signal,
    );
    if (!isPlanned(setting.manifest.shimpz.spec, setting.action))
      this.#direct = new DirectWrites(setting, this.sender);
  }

  begin(frame: FetchFrame): void {
    const place = this.recording.placeOf(this.#counts.begun++);
    this.#weigh(place.call, frame);
    this.#admitting = this.#admitting
      .then(() => this.#admit(frame, place))
      .catch((error: unknown) => this.#stop.abort(error));
  }

  async next(ms: number | undefined): Promise<Delivery> {
    await this.#admitting;
    this.#stop.signal.throwIfAborted();
    if (this.plan.holding && this.timeline.isIdle) throw planningEnds();
    if (this.plan.holding) this.timeline.leaveRecord();

    const { key, ...delivery } = await this.timeline.next(ms);
    const { call = -1, reply, now, elapsed } = delivery;
    const isWrite = key !== undefined && this.#planKeys.has(key);
    if (isWrite) this.plan.noteDelivered(key);
    this.#madeUp ||= isWrite && this.plan.held.length > 0;
    if (this.records)
      this.recording.add(
        [key ?? null, now, elapsed],
        key && reply && !isWrite ? { call, key, reply } : undefined,
      );
    this.#counts.bytes -= this.#undelivered.get(call) ?? 0;
    this.#undelivered.delete(call);
    return delivery;
  }

  /** Begins no further read, and waits for the calls under way and the writes that were made. Gives what stopped the run. */
  async finish(): Promise<unknown> {
    await this.#admitting;
    const { reason } = this.#stop.signal;
    this.#stop.abort(ENDED);
    await Promise.all(this.#underWay);
    return reason;
  }

  async #admit(frame: FetchFrame, place: Omit<Position, 'key'>): Promise<void> {
    if (this.#stop.signal.aborted) return;
    const judged = planCall(frame, this.setting);
    const { method, url, headers, body } = judged.ok ? requestOf(judged.call) : frame;
    const digest = sha256(JSON.stringify([method, url, headers, body ?? '']));
    const earlier = this.#equalCalls.get(digest) ?? 0;
    this.#equalCalls.set(digest, earlier + 1);
    const position = { ...place, key: `${digest}.${earlier}` };
    const write = judged.ok && judged.call.mayWrite && !this.#direct ? judged.call : undefined;

    const recorded = this.setting.record?.replay?.replies[position.key];
    if (recorded) return this.#answer(frame, position, Promise.resolve(recorded));
    const decided = write && this.plan.decided(write, position);
    if (decided) return this.#answer(frame, position, decided, true);

    if (this.plan.holding && !write && (earlier > 0 || this.#heldUrls.has(url))) throw planningEnds();
    if (write || this.#madeUp) this.#checkTraces(frame);
    // An approved write was counted when it was held.
    if (++this.#counts.limited > this.limits.calls)
      throw new GuestError(
        'limit_reached',
        `The Action made more than ${this.limits.calls} provider calls in one attempt.`,
      );

    if (!judged.ok) {
      const { reason, detail } = judged.refusal;
      return this.#answer(frame, position, Promise.reject(new CallStopped('refused', reason, detail)));
    }
    if (!write) return this.#answer(frame, position, this.#send(judged.call));
    try {
      await this.credentials.require(write);
    } catch (error) {
      return this.#answer(frame, position, Promise.reject(error));
    }
    this.#heldUrls.add(url);
    this.#answer(frame, position, this.plan.hold(write, position), true);
  }

  /** A call that was built from a made-up reply is left for the next plan, which has the real one. */
  #checkTraces(frame: FetchFrame): void {
    for (const trace of tracesIn(frame)) {
      if (this.#madeUp && !this.#innocentTraces.has(trace)) throw planningEnds();
      this.#innocentTraces.add(trace);
    }
  }

  #send(call: PlannedCall): Promise<FetchReply> {
    const { signal } = this.#stop;
    const send = async (): Promise<FetchReply> => {
      signal.throwIfAborted();
      return call.mayWrite && this.#direct
        ? this.#direct.send(call)
        : this.sender.forAction(await this.sender.read(call, signal));
    };
    return this.limits.callsAtOnce === 1 ? this.#inTurn(send) : send();
  }

  #answer(
    { method, url }: FetchFrame,
    { call, key }: Position,
    reply: Promise<FetchReply>,
    ofPlan = false,
  ): void {
    const take = this.timeline.begin({ number: call, key });
    if (ofPlan) this.#planKeys.add(key);
    const answered = reply
      .catch((error: unknown) =>
        error instanceof CallStopped ? this.sender.refuse({ method, url }, error) : Promise.reject(error),
      )
      .then((value) => (this.#weigh(call, value), take(value)));
    this.#underWay.push(answered.catch((error: unknown) => this.#stop.abort(error)));
  }

  #weigh(call: number, part: FetchFrame | FetchReply): void {
    const bytes = sizeOf(part) + ('url' in part ? part.url.length + part.method.length : 0);
    this.#undelivered.set(call, (this.#undelivered.get(call) ?? 0) + bytes);
    if ((this.#counts.bytes += bytes) > LIMITS.memoryBytes)
      throw new GuestError(
        'out_of_memory',
        `The Action's calls under way come to more than ${LIMITS.memoryBytes / 2 ** 20} MiB.`,
      );
  }
}
