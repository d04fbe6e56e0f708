import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import { python, withPytest } from '../../sdk-python/tests/pytest.js';
import { describeConfined, object, sandbox } from '../test/harness.js';
import { action, expectRoundTrips, filesOf, install } from '../test/python-actions.js';
import { compile } from './index.js';

const [string, integer] = ['string', 'integer'].map((type) => ({ type }));

/** The pydantic that the tests' Python has, as an Assistant's libraries. */
function pydantic(): [string, Buffer][] {
  const site = execFileSync(python, ['-c', 'import pydantic; print(pydantic.__path__[0] + "/..")'], {
    encoding: 'utf8',
  }).trim();
  return readdirSync(site)
    .filter((name) => /^(pydantic|annotated_types|typing_)/.test(name))
    .flatMap((name) =>
      name.endsWith('.py')
        ? join(site, name)
        : readdirSync(join(site, name), { recursive: true, withFileTypes: true }).flatMap((entry) =>
            entry.isFile() ? join(entry.parentPath, entry.name) : [],
          ),
    )
    .filter((path) => !/__pycache__|\/v1\//.test(path))
    .map((path) => [`.libraries/${relative(site, path)}`, readFileSync(path)]);
}

describeConfined("format 2's Python types", () => {
  withPytest(
    'with pydantic',
    () => {
      it('make a round trip through the contract and the sandbox, for any sample', () =>
        expectRoundTrips(pydantic()));

      it("take a model's aliases, bounds and descriptions, and run its validators", async () => {
        const models = `from pydantic import BaseModel, Field, computed_field, field_validator
class Repo(BaseModel):
    full_name: str = Field(alias="fullName", description="Owner and name.", max_length=40)
    stars: int = Field(0, ge=0)
    @field_validator("full_name")
    @classmethod
    def has_owner(cls, name):
        if "/" not in name: raise ValueError("needs an owner")
        return name.lower()
    @computed_field
    def owner(self) -> str: return self.full_name.partition("/")[0]`;
        const signature = '(repo: Repo, limit: int = Field(5, gt=0, description="At most.")) -> Repo:';
        const { input_schema, run } = await install(
          action(signature, models, 'return repo.model_copy(update={"stars": limit})'),
          pydantic(),
        );
        expect(input_schema.properties).toEqual({
          repo: object(
            {
              fullName: { ...string, description: 'Owner and name.', maxLength: 40 },
              stars: { ...integer, minimum: 0, default: 0 },
            },
            ['fullName'],
          ),
          limit: { ...integer, exclusiveMinimum: 0, description: 'At most.', default: 5 },
        });
        expect(await run({ repo: { fullName: 'A/B' } })).toEqual({ fullName: 'a/b', stars: 5, owner: 'a' });
        expect(await run({ repo: { fullName: 'b' } })).toMatchObject({
          error: { message: expect.stringMatching(/input\.repo.*needs an owner/) },
        });
      });

      it("blame a model's own field", async () => {
        const models = `from pydantic import BaseModel
class Row(BaseModel, arbitrary_types_allowed=True):
    content: bytes
    span: range`;
        const compiled = await compile(filesOf(action('(rows: list[Row]) -> dict:', models), pydantic()), {
          sandbox,
          catalog: loadCatalog(),
        });
        expect(compiled).toMatchObject({
          diagnostics: [
            { line: 11, message: expect.stringContaining('`bytes`') },
            { line: 12, message: expect.stringContaining('`range`') },
          ],
        });
      });
    },
    ['pydantic'],
  );
});
