-- AlterTable
ALTER TABLE "people" ADD COLUMN     "sso_issuer" TEXT,
ADD COLUMN     "sso_subject" TEXT,
ALTER COLUMN "password_hash" DROP NOT NULL;

-- CreateTable
CREATE TABLE "sso_flows" (
    "secret_hash" TEXT NOT NULL,
    "purpose" TEXT NOT NULL,
    "state" TEXT,
    "nonce" TEXT NOT NULL,
    "person_id" UUID,
    "proven" BOOLEAN NOT NULL DEFAULT false,
    "domain" TEXT,
    "source" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sso_flows_pkey" PRIMARY KEY ("secret_hash")
);

-- CreateTable
CREATE TABLE "sso_domains" (
    "workspace_id" TEXT NOT NULL,
    "domain" TEXT NOT NULL,

    CONSTRAINT "sso_domains_pkey" PRIMARY KEY ("domain","workspace_id")
);

-- CreateTable
CREATE TABLE "removals" (
    "workspace_id" TEXT NOT NULL,
    "person_id" UUID NOT NULL,

    CONSTRAINT "removals_pkey" PRIMARY KEY ("person_id","workspace_id")
);

-- CreateTable
CREATE TABLE "terminal_sign_ins" (
    "secret_hash" TEXT NOT NULL,
    "user_code" TEXT NOT NULL,
    "stored" BOOLEAN NOT NULL,
    "address" TEXT NOT NULL,
    "person_id" UUID,
    "not_after" TIMESTAMPTZ(3),
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "terminal_sign_ins_pkey" PRIMARY KEY ("secret_hash")
);

-- CreateIndex
CREATE UNIQUE INDEX "terminal_sign_ins_user_code_key" ON "terminal_sign_ins"("user_code");

-- CreateIndex
CREATE UNIQUE INDEX "people_sso_issuer_sso_subject_key" ON "people"("sso_issuer", "sso_subject");

-- AddForeignKey
ALTER TABLE "sso_flows" ADD CONSTRAINT "sso_flows_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sso_domains" ADD CONSTRAINT "sso_domains_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "removals" ADD CONSTRAINT "removals_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "removals" ADD CONSTRAINT "removals_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "terminal_sign_ins" ADD CONSTRAINT "terminal_sign_ins_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Those who were removed earlier are known only to the audit log.
INSERT INTO "removals" ("workspace_id", "person_id")
SELECT DISTINCT w."id", p."id" FROM "audit_events" e
JOIN "workspaces" w ON w."id" = e."workspace_id"
JOIN "people" p ON p."id"::text = substring(e."details" FROM '"person":"([0-9a-f-]{36})"')
WHERE e."type" = 'person.removed';
