import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { closed } from '@tokenward/schemas';
import { fits } from '@tokenward/service';
import Type from 'typebox';
import { Actor, type BodyOf, HOLDER, Name } from '../internal-api.js';
import { StoredInputs } from './stored-inputs.js';

const Seal = closed({
  ...HOLDER,
  digest: Name,
  name: Name,
  placement: Name,
  value: Type.String({ minLength: 1 }),
  pasted: Type.Optional(closed({ input: Type.Object({ host: Name }), probe: Type.Optional(Type.String()) })),
  actor: Actor,
});
const Release = closed({ grant: Type.String(), name: Name });

@Controller()
export class StoredInputsController {
  constructor(private readonly storedInputs: StoredInputs) {}

  @Post('controller/stored-inputs/seal')
  @HttpCode(200)
  seal(@Body(fits(Seal)) body: BodyOf<'/controller/stored-inputs/seal'>) {
    return this.storedInputs.seal(body);
  }

  @Post('team/stored-input')
  @HttpCode(200)
  release(@Body(fits(Release)) body: BodyOf<'/team/stored-input'>) {
    return this.storedInputs.release(body);
  }
}
