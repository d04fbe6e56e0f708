-- New tables and columns.

CREATE TYPE "CredentialKind" AS ENUM ('connection', 'stored_input');

CREATE TYPE "WriteState" AS ENUM ('sent', 'rejected', 'unknown', 'not_sent');

CREATE TABLE "installation" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "fingerprint" TEXT,
    "watermark" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "devices" (
    "person_id" UUID NOT NULL,
    "token_hash" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "devices_pkey" PRIMARY KEY ("person_id","token_hash")
);

CREATE TABLE "operation_credentials" (
    "operation_id" UUID NOT NULL,
    "kind" "CredentialKind" NOT NULL,
    "name" TEXT NOT NULL,
    "credential_id" UUID,

    CONSTRAINT "operation_credentials_pkey" PRIMARY KEY ("operation_id","kind","name")
);

CREATE TABLE "operation_files" (
    "operation_id" UUID NOT NULL,
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "media_type" TEXT NOT NULL,
    "size" INTEGER NOT NULL,
    "sha256" TEXT NOT NULL,

    CONSTRAINT "operation_files_pkey" PRIMARY KEY ("operation_id","id")
);

CREATE TABLE "operation_requests" (
    "operation_id" UUID NOT NULL,
    "attempt" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "ordinal" INTEGER NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "content" TEXT,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "answer" TEXT,

    CONSTRAINT "operation_requests_pkey" PRIMARY KEY ("operation_id","attempt")
);

CREATE TABLE "operation_approvals" (
    "operation_id" UUID NOT NULL,
    "attempt" INTEGER NOT NULL,
    "person_id" UUID,
    "person_name" TEXT,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "operation_approvals_pkey" PRIMARY KEY ("operation_id","attempt")
);

CREATE TABLE "operation_calls" (
    "operation_id" UUID NOT NULL,
    "attempt" INTEGER NOT NULL,
    "call" INTEGER NOT NULL,
    "method" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "keyed" BOOLEAN NOT NULL,
    "claimed_at" TIMESTAMPTZ(3) NOT NULL,
    "state" "WriteState" NOT NULL,
    "status" INTEGER,

    CONSTRAINT "operation_calls_pkey" PRIMARY KEY ("operation_id","attempt","call")
);

CREATE TABLE "outbox" (
    "position" BIGSERIAL NOT NULL,
    "id" UUID NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "operation_id" UUID,
    "details" TEXT NOT NULL,

    CONSTRAINT "outbox_pkey" PRIMARY KEY ("position")
);

ALTER TABLE "agent_keys" ADD COLUMN "owner_id" UUID;
ALTER TABLE "assistants" ADD COLUMN "reviewed" BOOLEAN NOT NULL DEFAULT true;
ALTER TABLE "consents" ADD COLUMN "used" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "operations"
    ADD COLUMN "attempt_ends_at" TIMESTAMPTZ(3),
    ADD COLUMN "call_digest" TEXT,
    ADD COLUMN "cancel_requested" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "done_before_at" TIMESTAMPTZ(3),
    ADD COLUMN "verify_at" TIMESTAMPTZ(3),
    ADD COLUMN "version" INTEGER NOT NULL DEFAULT 1;

ALTER TABLE "guesses" RENAME COLUMN "subject" TO "key";
ALTER TABLE "guesses" RENAME COLUMN "count" TO "points";
ALTER TABLE "guesses" RENAME COLUMN "expires_at" TO "expire";
ALTER TABLE "guesses"
    ALTER COLUMN "expire" TYPE BIGINT USING extract(epoch FROM "expire") * 1000,
    ALTER COLUMN "expire" DROP NOT NULL;

INSERT INTO installation DEFAULT VALUES;

-- PostgreSQL cannot take apart JSON that holds U+0000, so that is spelled otherwise on the way in, and put back.
CREATE FUNCTION pg_temp.to_parts(text) RETURNS json LANGUAGE sql AS $$ SELECT replace($1, '\u0000', '\uFdD0')::json $$;
CREATE FUNCTION pg_temp.to_text(json) RETURNS text LANGUAGE sql AS $$ SELECT replace($1::text, '\uFdD0', '\u0000') $$;

-- A browser sent its session, as a cookie, to every port of the host. Those sessions end; the tokens of `login` stay.
DELETE FROM sessions WHERE NOT stored;

DELETE FROM consents c
WHERE NOT EXISTS (SELECT FROM memberships m WHERE (m.workspace_id, m.person_id) = (c.workspace_id, c.person_id));

-- A key's owner is the person who made it, if the audit log names them and they are still in the workspace.
UPDATE agent_keys k SET owner_id = m.person_id
FROM (SELECT workspace_id, pg_temp.to_parts(details) AS made FROM audit_events WHERE type = 'key.created') e
JOIN memberships m ON m.workspace_id = e.workspace_id AND m.person_id::text = e.made ->> 'actor'
WHERE k.workspace_id = e.workspace_id AND k.id::text = e.made ->> 'key';

-- An operation's JSON becomes rows.

INSERT INTO operation_credentials (operation_id, kind, name, credential_id)
SELECT o.id, rtrim(kinds.key, 's')::"CredentialKind", held.key, held.value::uuid
FROM operations o, json_each(o.credentials::json) kinds, json_each_text(kinds.value) held;

INSERT INTO operation_files (operation_id, id, name, media_type, size, sha256)
SELECT o.id, f.id, f.name, f.media_type, f.size, f.sha256
FROM operations o, json_to_record(o.file::json) f(id text, name text, media_type text, size int, sha256 text)
WHERE o.file IS NOT NULL;

-- The attempts that asked were not recorded. Their order is what replay needs.
INSERT INTO operation_requests (operation_id, attempt, kind, ordinal, fingerprint, expires_at, answer)
SELECT o.id, place, a ->> 'kind', (a ->> 'ordinal')::int, a ->> 'fingerprint', o.updated_at, pg_temp.to_text(a -> 'value')
FROM operations o, json_array_elements(pg_temp.to_parts(o.answers)) WITH ORDINALITY answers(a, place);

INSERT INTO operation_approvals (operation_id, attempt, person_id, person_name, expires_at)
SELECT r.operation_id, r.attempt, p.id, p.email, coalesce(e.at, o.created_at) + interval '1 hour'
FROM operation_requests r
JOIN operations o ON o.id = r.operation_id
LEFT JOIN LATERAL (
    SELECT at, details::json ->> 'actor' AS actor FROM audit_events
    WHERE operation_id = r.operation_id AND type = 'request.answered' AND strpos(details, r.fingerprint) > 0
    ORDER BY sequence LIMIT 1) e ON true
LEFT JOIN people p ON p.id::text = e.actor
WHERE r.kind NOT LIKE 'input:%';

INSERT INTO operation_requests (operation_id, attempt, kind, ordinal, fingerprint, content, expires_at)
SELECT o.id, o.attempt, r ->> 'kind', (r ->> 'ordinal')::int, r ->> 'fingerprint', o.request, coalesce(o.due_at, o.updated_at)
FROM operations o, pg_temp.to_parts(o.request) r
WHERE o.request IS NOT NULL;

-- Only the fact of writing was recorded, so one call with an unknown outcome stands for all that an operation sent.
INSERT INTO operation_calls (operation_id, attempt, call, method, host, path, keyed, claimed_at, state)
SELECT id, attempt, 0, '', '', '', repeatable, coalesce(first_claim_at, updated_at), 'unknown'
FROM operations
WHERE status = 'uncertain' OR status IN ('queued', 'running') AND (written OR claimed_by IS NOT NULL);

UPDATE operations SET
    attempt_ends_at = coalesce(CASE WHEN status IN ('queued', 'running', 'uncertain') AND verifications = 0 THEN due_at END, updated_at),
    verify_at = CASE WHEN status = 'uncertain' THEN due_at END,
    call_digest = CASE WHEN status IN ('queued', 'running', 'waiting', 'uncertain')
        THEN encode(sha256(convert_to(concat_ws(' ', caller_id, assistant, action, input), 'UTF8')), 'hex') END;

-- Events that had not reached their chain move to the outbox. One that is in the chain already is skipped there.

INSERT INTO outbox (id, workspace_id, type, at, details)
VALUES (gen_random_uuid(), '_installation', 'installation.created', now(), '{}');

-- Whoever was removed from every workspace loses their sessions and the operator's role, as such a person now does.
DELETE FROM sessions WHERE person_id NOT IN (SELECT person_id FROM memberships);
WITH removed AS (
    UPDATE people SET operator = false WHERE operator AND id NOT IN (SELECT person_id FROM memberships) RETURNING id, email)
INSERT INTO outbox (id, workspace_id, type, at, details)
SELECT gen_random_uuid(), '_installation', 'operator.removed', now(), format('{"email":%s,"person":%s}', to_json(email), to_json(id))
FROM removed;

INSERT INTO outbox (id, workspace_id, type, at, operation_id, details)
SELECT gen_random_uuid(), workspace_id, 'operation.accepted', created_at, id,
    json_build_object('actor', caller_id, 'actor_name', caller_name, 'assistant', assistant, 'action', action, 'digest', digest)
FROM operations o
WHERE (trail IS NOT NULL OR status IN ('queued', 'running'))
    AND NOT EXISTS (SELECT FROM audit_events WHERE operation_id = o.id AND type = 'operation.accepted');

CREATE TEMPORARY TABLE unchained AS SELECT pg_temp.to_parts(trail) AS events FROM operations WHERE trail IS NOT NULL;

-- The embedded database also held the queues. On a server, a schema of this name is somebody else's.
DO $$ BEGIN
    IF current_setting('tokenward.folder_id', true) IS NOT NULL AND to_regclass('bullmq.job') IS NOT NULL THEN
        INSERT INTO unchained
        SELECT CASE queue WHEN 'audit' THEN body ELSE body -> 'events' END
        FROM bullmq.job, pg_temp.to_parts(data ->> 'body') body WHERE queue IN ('audit', 'results');
        DROP SCHEMA bullmq CASCADE;
    END IF;
END $$;

INSERT INTO outbox (id, workspace_id, type, at, operation_id, details)
SELECT (e ->> 'id')::uuid, e ->> 'workspace_id', e ->> 'type', (e ->> 'at')::timestamptz, (e ->> 'operation_id')::uuid,
    pg_temp.to_text(e -> 'details')
FROM unchained, json_array_elements(events) WITH ORDINALITY listed(e, place)
ORDER BY e ->> 'at', place;

INSERT INTO outbox (id, workspace_id, type, at, operation_id, details)
SELECT gen_random_uuid(), workspace_id, 'operation.succeeded', updated_at, id, json_build_object('attempt', attempt)
FROM operations o
WHERE trail IS NOT NULL
    AND NOT EXISTS (SELECT FROM audit_events WHERE operation_id = o.id AND type = 'operation.succeeded');

DROP TABLE unchained;
DROP FUNCTION pg_temp.to_parts, pg_temp.to_text;

-- What the rows replace, and the indexes and keys.

DROP INDEX "operations_workspace_id_status_idx";

DROP INDEX "operations_due_at_idx";

DROP INDEX "operations_workspace_id_caller_id_idempotency_key_key";

ALTER TABLE "operations"
    ALTER COLUMN "attempt_ends_at" SET NOT NULL,
    DROP COLUMN "answers",
    DROP COLUMN "credentials",
    DROP COLUMN "due_at",
    DROP COLUMN "file",
    DROP COLUMN "first_claim_at",
    DROP COLUMN "repeatable",
    DROP COLUMN "request",
    DROP COLUMN "trail",
    DROP COLUMN "written";

CREATE INDEX "operations_status_workspace_id_caller_id_idx" ON "operations"("status", "workspace_id", "caller_id");

CREATE INDEX "operations_call_digest_created_at_idx" ON "operations"("call_digest", "created_at");

CREATE UNIQUE INDEX "operations_idempotency_key_caller_id_workspace_id_key" ON "operations"("idempotency_key", "caller_id", "workspace_id");

ALTER TABLE "devices" ADD CONSTRAINT "devices_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "agent_keys" ADD CONSTRAINT "agent_keys_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "people"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "operation_credentials" ADD CONSTRAINT "operation_credentials_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "operation_files" ADD CONSTRAINT "operation_files_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "operation_requests" ADD CONSTRAINT "operation_requests_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "operation_approvals" ADD CONSTRAINT "operation_approvals_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "operation_calls" ADD CONSTRAINT "operation_calls_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "consents" ADD CONSTRAINT "consents_workspace_id_person_id_fkey" FOREIGN KEY ("workspace_id", "person_id") REFERENCES "memberships"("workspace_id", "person_id") ON DELETE CASCADE ON UPDATE CASCADE;
