// Two tokens, so that an agent is never its own supervisor: one drives, and the other can also watch and decide.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { usageError } from '../base/errors.ts';

export type Role = 'driver' | 'console';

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

export class Tokens {
  readonly driver: Token;
  readonly console: Token;

  constructor(env: NodeJS.ProcessEnv) {
    this.driver = readToken(env, 'DESKHAND_TOKEN');
    this.console = readToken(env, 'DESKHAND_CONSOLE_TOKEN');
    if (this.driver.hash.equals(this.console.hash)) {
      throw usageError(
        'DESKHAND_TOKEN and DESKHAND_CONSOLE_TOKEN are the same, so an agent could approve itself: change one.',
      );
    }
  }

  roleOf(text: string): Role | undefined {
    const hash = hashOf(text);
    if (timingSafeEqual(hash, this.console.hash)) return 'console';
    return timingSafeEqual(hash, this.driver.hash) ? 'driver' : undefined;
  }
}
