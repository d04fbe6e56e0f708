-- AlterEnum
ALTER TYPE "Role" ADD VALUE 'user';

-- DropIndex
DROP INDEX "agent_keys_workspace_id_idx";

-- DropIndex
DROP INDEX "operations_workspace_id_created_at_idx";

-- DropIndex
DROP INDEX "rules_workspace_id_assistant_idx";

-- DropIndex
DROP INDEX "connections_workspace_id_assistant_provider_key";

-- DropIndex
DROP INDEX "stored_inputs_workspace_id_assistant_name_key";

-- AlterTable
ALTER TABLE "workspaces" ADD COLUMN     "deleted" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "paused" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "agent_keys" ADD COLUMN     "audit" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "paused_by" UUID,
ADD COLUMN     "service" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "assistants" ADD COLUMN     "approvers" UUID[] DEFAULT ARRAY[]::UUID[],
ADD COLUMN     "names_approvers" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "not_caller" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "paused" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "personal_inputs" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "personal_integrations" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "operations" ADD COLUMN     "person_id" UUID,
ADD COLUMN     "personal" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "operation_credentials" ADD COLUMN     "personal" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "rules" ADD COLUMN     "personal" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "consents" ADD COLUMN     "owner_id" TEXT NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "connections" ADD COLUMN     "owner_id" TEXT NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "revocations" ADD COLUMN     "owner_id" TEXT NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "stored_inputs" ADD COLUMN     "connected_by" UUID,
ADD COLUMN     "owner_id" TEXT NOT NULL DEFAULT '';

-- CreateIndex
CREATE INDEX "agent_keys_workspace_id_created_at_idx" ON "agent_keys"("workspace_id", "created_at");

-- CreateIndex
CREATE INDEX "agent_keys_owner_id_idx" ON "agent_keys"("owner_id");

-- CreateIndex
CREATE INDEX "operation_files_id_idx" ON "operation_files"("id");

-- CreateIndex
CREATE INDEX "rules_workspace_id_personal_maker_id_idx" ON "rules"("workspace_id", "personal", "maker_id");

-- CreateIndex
CREATE INDEX "connections_workspace_id_connected_at_idx" ON "connections"("workspace_id", "connected_at");

-- CreateIndex
CREATE UNIQUE INDEX "connections_workspace_id_owner_id_assistant_provider_key" ON "connections"("workspace_id", "owner_id", "assistant", "provider");

-- CreateIndex
CREATE INDEX "stored_inputs_workspace_id_created_at_idx" ON "stored_inputs"("workspace_id", "created_at");

-- CreateIndex
CREATE UNIQUE INDEX "stored_inputs_workspace_id_owner_id_assistant_name_key" ON "stored_inputs"("workspace_id", "owner_id", "assistant", "name");

-- An operation is its caller's, or that of its key's owner. A verifier's is whose the verified one is.
UPDATE operations SET person_id = caller_id WHERE caller_kind = 'person';
UPDATE operations o SET person_id = k.owner_id FROM agent_keys k WHERE o.caller_kind = 'agent' AND k.id = o.caller_id;
UPDATE operations o SET person_id = v.person_id FROM operations v WHERE o.caller_kind = 'verifier' AND v.id = o.caller_id;

-- The audit log knows who entered each value.
UPDATE stored_inputs s SET connected_by = (e.details ->> 'actor')::uuid
FROM (
  SELECT DISTINCT ON (workspace_id, details ->> 'assistant', details ->> 'name') workspace_id, details
  FROM (SELECT workspace_id, sequence, details::json FROM audit_events WHERE type = 'stored_input.set' OFFSET 0) sets
  ORDER BY workspace_id, details ->> 'assistant', details ->> 'name', sequence DESC) e
WHERE (e.workspace_id, e.details ->> 'assistant', e.details ->> 'name') = (s.workspace_id, s.assistant, s.name);

-- CreateIndex
CREATE INDEX "operations_workspace_id_personal_created_at_idx" ON "operations"("workspace_id", "personal", "created_at");

-- CreateIndex
CREATE INDEX "operations_person_id_created_at_idx" ON "operations"("person_id", "created_at");

CREATE INDEX "connections_provider_client_id_idx" ON "connections"("provider", "client_id");

-- These name a whole Notion workspace, where each person has a grant of their own. An unknown account may be any.
UPDATE connections SET account_id = NULL WHERE provider = 'notion';
UPDATE revocations SET account_id = NULL WHERE provider = 'notion';

-- A caller has one person. Without knowing that, the planner expects next to no rows of a caller, and sorts them all.
CREATE STATISTICS "operations_caller_person" (dependencies) ON "caller_id", "person_id" FROM "operations";
