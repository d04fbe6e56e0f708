ALTER TABLE "installation" ADD COLUMN "runtime" TEXT,
    ADD COLUMN "runtime_answers" INTEGER NOT NULL DEFAULT 0;

CREATE TABLE "package_parts" (
    "workspace_id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "archive" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "content" BYTEA NOT NULL,

    CONSTRAINT "package_parts_pkey" PRIMARY KEY ("workspace_id","digest","archive","position")
);

-- A package stored so far is small enough to be one part.
INSERT INTO "package_parts" SELECT "workspace_id", "digest", encode(sha256("archive"), 'hex'), 0, "archive" FROM "packages";

ALTER TABLE "packages" ALTER COLUMN "archive" DROP NOT NULL,
    ALTER COLUMN "archive" SET DATA TYPE TEXT USING encode(sha256("archive"), 'hex');

CREATE TABLE "operation_logs" (
    "operation_id" UUID NOT NULL,
    "attempt" INTEGER NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "operation_logs_pkey" PRIMARY KEY ("operation_id","attempt")
);

ALTER TABLE "package_parts" ADD CONSTRAINT "package_parts_workspace_id_digest_fkey" FOREIGN KEY ("workspace_id", "digest") REFERENCES "packages"("workspace_id", "digest") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "operation_logs" ADD CONSTRAINT "operation_logs_operation_id_fkey" FOREIGN KEY ("operation_id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;
