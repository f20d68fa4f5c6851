// One token drives, and another can also watch and decide, so that an agent is never its own supervisor. A third only calls flows.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { usageError } from '../base/errors.ts';

export type Role = 'driver' | 'console' | 'caller';

/** `text` is missing when only the token's hash was given. */
type Token = { text?: string; hash: Buffer; generated: boolean };

function hashOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function readToken(env: NodeJS.ProcessEnv, variable: string): Token {
  const given = env[variable]?.trim();
  if (given?.startsWith('sha256:')) {
    const hex = /^sha256:([0-9a-f]{64})$/i.exec(given)?.[1];
    if (!hex) throw usageError(`${variable} is not a whole hash: give "sha256:" and 64 hexadecimal digits.`);
    return { hash: Buffer.from(hex, 'hex'), generated: false };
  }
  if (given && !/^[!-~]{1,512}$/.test(given)) {
    throw usageError(`${variable} cannot be sent in a header: use up to 512 ASCII characters, with no spaces.`);
  }
  const text = given || randomBytes(24).toString('base64url');
  return { text, hash: hashOf(text), generated: !given };
}

const variables = { console: 'DESKHAND_CONSOLE_TOKEN', driver: 'DESKHAND_TOKEN', caller: 'DESKHAND_CALL_TOKEN' };
const roles = Object.keys(variables) as Role[];

export class Tokens {
  readonly driver: Token;
  readonly console: Token;
  readonly caller: Token;

  constructor(env: NodeJS.ProcessEnv) {
    this.driver = readToken(env, variables.driver);
    this.console = readToken(env, variables.console);
    this.caller = readToken(env, variables.caller);
    if (this.driver.hash.equals(this.console.hash)) {
      throw usageError(
        'DESKHAND_TOKEN and DESKHAND_CONSOLE_TOKEN are the same, so an agent could approve itself. Give them different values.',
      );
    }
    const same = this.#roleOf(this.caller.hash) ?? 'caller';
    if (same !== 'caller')
      throw usageError(
        `${variables.caller} and ${variables[same]} are the same, so a caller could drive the desktop. Give them different values.`,
      );
  }

  roleOf(text: string): Role | undefined {
    return this.#roleOf(hashOf(text));
  }

  #roleOf(hash: Buffer): Role | undefined {
    return roles.find((role) => timingSafeEqual(hash, this[role].hash));
  }
}
