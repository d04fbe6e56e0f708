DROP INDEX "audit_events_operation_id_idx";

ALTER TABLE "webhooks" ADD COLUMN     "cursor" BIGINT,
ADD COLUMN     "due_at" TIMESTAMPTZ(3),
ADD COLUMN     "failures" INTEGER NOT NULL DEFAULT 0;

ALTER TABLE "audit_events" ADD COLUMN     "actor" UUID,
ADD COLUMN     "personal" TEXT NOT NULL DEFAULT '';

CREATE TABLE "audit_names" (
    "workspace_id" TEXT NOT NULL,
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "audit_names_pkey" PRIMARY KEY ("workspace_id","id")
);

CREATE TABLE "audit_hours" (
    "workspace_id" TEXT NOT NULL,
    "hour" INTEGER NOT NULL,
    "calls" INTEGER NOT NULL,
    "refusals" INTEGER NOT NULL,
    "latencies" TEXT NOT NULL,
    "latency_ms" INTEGER,

    CONSTRAINT "audit_hours_pkey" PRIMARY KEY ("workspace_id","hour")
);

-- PostgreSQL cannot take apart JSON that holds U+0000, so the details are read as text. Their members are sorted.
UPDATE audit_events SET actor = substring(details FROM '"actor":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"')::uuid
WHERE details LIKE '%"actor":"%';

CREATE INDEX "audit_events_operation_id_workspace_id_sequence_idx" ON "audit_events"("operation_id", "workspace_id", "sequence");

CREATE INDEX "audit_events_workspace_id_type_sequence_idx" ON "audit_events"("workspace_id", "type", "sequence");

CREATE INDEX "audit_events_workspace_id_actor_sequence_idx" ON "audit_events"("workspace_id", "actor", "sequence");

CREATE INDEX "audit_events_workspace_id_personal_sequence_idx" ON "audit_events"("workspace_id", "personal", "sequence");

INSERT INTO audit_names
SELECT workspace_id, id, name FROM agent_keys
UNION ALL
SELECT workspace_id, id, email FROM memberships JOIN people ON id = person_id
UNION ALL
SELECT workspace_id, p.id, email FROM audit_events JOIN people p ON p.id::text = substring(details FROM '"person":"([^"]*)"')
WHERE type IN ('person.joined', 'person.removed', 'operator.added', 'operator.removed')
UNION ALL
SELECT workspace_id, substring(details FROM '^.*"rule":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"')::uuid,
    concat(substring(details FROM '"effect":"(allow|deny)"'), ' ', substring(details FROM '"assistant":"([^"]*)"'), '/',
        coalesce(substring(details FROM '^[{]"action":"([^"]*)"'), '*'))
FROM audit_events WHERE type = 'rule.created'
UNION ALL
SELECT workspace_id, substring(details FROM '"webhook":"([^"]*)"')::uuid, substring(details FROM '"host":"([^"]*)"')
FROM audit_events WHERE type = 'webhook.created'
ON CONFLICT DO NOTHING;

-- Only the last 24 hours are ever shown.
INSERT INTO audit_hours
SELECT workspace_id, hour, sum(calls), sum(refusals),
    coalesce(json_object_agg(ms, events) FILTER (WHERE ms IS NOT NULL)::text, '{}'),
    min(ms) FILTER (WHERE 2 * as_quick >= replies)
FROM (
    SELECT workspace_id, hour, ms, count(*) AS events,
        count(*) FILTER (WHERE type = 'provider.call') AS calls,
        count(*) FILTER (WHERE type = 'provider.refused' OR details LIKE '%"error":"credential_echoed"%') AS refusals,
        sum(count(ms)) OVER (PARTITION BY workspace_id, hour ORDER BY ms) AS as_quick,
        sum(count(ms)) OVER (PARTITION BY workspace_id, hour) AS replies
    FROM audit_events,
        LATERAL (SELECT substring(details FROM '"ms":([0-9]{1,9})') AS digits) said,
        LATERAL (SELECT floor(extract(epoch FROM at) / 3600)::int AS hour,
            round(digits::numeric, least(0, 2 - length(digits)))::int AS ms) counted
    WHERE at >= now() - interval '25 hours' AND type LIKE 'provider.%'
    GROUP BY workspace_id, hour, ms) times
GROUP BY workspace_id, hour;

-- A webhook goes on from just before the first audit event that was still queued for it, or else from the chain's end.
WITH queued AS (
    DELETE FROM deliveries WHERE notice ~ '^[{]"id":"[^"]*-audit"'
    RETURNING target, substring(notice FROM '"sequence":([0-9]+)')::bigint AS sequence)
UPDATE webhooks w SET "cursor" = coalesce(
    (SELECT min(sequence) - 1 FROM queued WHERE target = w.id::text),
    (SELECT sequence FROM audit_heads WHERE workspace_id = w.workspace_id), 0)
WHERE 'audit' = ANY(events);
