CREATE TYPE "RuleEffect" AS ENUM ('allow', 'deny');

ALTER TYPE "OperationStatus" ADD VALUE 'partial';

ALTER TYPE "WriteState" ADD VALUE 'held';
ALTER TYPE "WriteState" ADD VALUE 'approved';
ALTER TYPE "WriteState" ADD VALUE 'skipped';
ALTER TYPE "WriteState" ADD VALUE 'not_reached';
ALTER TYPE "WriteState" ADD VALUE 'replaced';

DROP INDEX "operations_status_workspace_id_caller_id_idx";

ALTER TABLE "memberships" ADD COLUMN "mail" BOOLEAN NOT NULL DEFAULT true;

ALTER TABLE "operations" ADD COLUMN "expires_at" TIMESTAMPTZ(3),
    ADD COLUMN "recorded" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "operation_files" ADD COLUMN "in_result" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "operation_approvals" ADD COLUMN "rule_ids" UUID[] DEFAULT ARRAY[]::UUID[];

ALTER TABLE "operation_calls" ADD COLUMN "bytes" INTEGER NOT NULL DEFAULT 0,
    ADD COLUMN "claim_attempt" INTEGER,
    ADD COLUMN "claim_call" INTEGER,
    ADD COLUMN "key" TEXT,
    ADD COLUMN "rule_id" UUID,
    ADD COLUMN "title" TEXT,
    ADD COLUMN "tries" INTEGER NOT NULL DEFAULT 0,
    ALTER COLUMN "claimed_at" DROP NOT NULL;

CREATE TABLE "operation_payloads" (
    "operation_id" UUID NOT NULL,
    "write_id" TEXT NOT NULL,
    "request" TEXT NOT NULL,
    "before" TEXT,

    CONSTRAINT "operation_payloads_pkey" PRIMARY KEY ("operation_id","write_id")
);

CREATE TABLE "operation_records" (
    "operation_id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "operation_records_pkey" PRIMARY KEY ("operation_id","name")
);

CREATE TABLE "rules" (
    "id" UUID NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "effect" "RuleEffect" NOT NULL,
    "assistant" TEXT NOT NULL,
    "action" TEXT,
    "key_id" UUID,
    "terms" TEXT NOT NULL,
    "limit_count" INTEGER,
    "limit_seconds" INTEGER,
    "expires_at" TIMESTAMPTZ(3),
    "factor" TEXT NOT NULL,
    "maker_id" UUID NOT NULL,
    "maker_name" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "rules_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "rule_uses" (
    "rule_id" UUID NOT NULL,
    "sequence" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "rule_uses_pkey" PRIMARY KEY ("rule_id","sequence")
);

CREATE TABLE "webhooks" (
    "id" UUID NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "sealed_url" TEXT NOT NULL,
    "events" TEXT[],
    "format" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "webhooks_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "deliveries" (
    "id" BIGSERIAL NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "notice" TEXT NOT NULL,
    "tries" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "delivery_statuses" (
    "workspace_id" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "delivered_at" TIMESTAMPTZ(3),
    "failed_at" TIMESTAMPTZ(3),
    "failure" TEXT,

    CONSTRAINT "delivery_statuses_pkey" PRIMARY KEY ("workspace_id","channel")
);

CREATE INDEX "rules_workspace_id_assistant_idx" ON "rules"("workspace_id", "assistant");

CREATE INDEX "webhooks_workspace_id_idx" ON "webhooks"("workspace_id");

CREATE INDEX "deliveries_target_id_idx" ON "deliveries"("target", "id");

CREATE INDEX "deliveries_due_at_idx" ON "deliveries"("due_at");

CREATE INDEX "operations_status_caller_id_idx" ON "operations"("status", "caller_id");

CREATE INDEX "operations_status_workspace_id_created_at_idx" ON "operations"("status", "workspace_id", "created_at");

CREATE INDEX "operations_expires_at_idx" ON "operations"("expires_at");

ALTER TABLE "operation_payloads" ADD CONSTRAINT "operation_payloads_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "operation_records" ADD CONSTRAINT "operation_records_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "rules" ADD CONSTRAINT "rules_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "rule_uses" ADD CONSTRAINT "rule_uses_rule_id_fkey" FOREIGN KEY ("rule_id") REFERENCES "rules"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "webhooks" ADD CONSTRAINT "webhooks_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Every write so far was claimed by the attempt that made it.
UPDATE operation_calls SET claim_attempt = attempt, claim_call = call, tries = 1;

UPDATE operations o SET expires_at = r.expires_at
FROM operation_requests r WHERE o.status = 'waiting' AND (r.operation_id, r.attempt) = (o.id, o.attempt);
