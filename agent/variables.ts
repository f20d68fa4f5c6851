// Reading a model's settings from the environment.
import { usageError } from '../base/errors.ts';

// Made when it is used, as a process's first formatter takes 15 ms.
export const either = {
  format: (items: Iterable<string>): string => new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(items),
};

export function setting(env: NodeJS.ProcessEnv, variable: string): string | undefined {
  return env[variable]?.trim() || undefined;
}

export function keyIn(env: NodeJS.ProcessEnv, variable: string): string | undefined {
  const key = setting(env, variable);
  // Left to fetch, this is refused with a message that quotes the header, key and all.
  if (key !== undefined && !/^[!-~]+$/.test(key)) {
    throw usageError(`${variable} holds a space, a line break or a non-ASCII character: copy it again.`);
  }
  return key;
}

export function assertAddress(address: string, source: string, fix: string): void {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw usageError(`${source} must be an http:// or https:// address with no user name or password: ${fix}.`);
  }
}

export function addressIn(env: NodeJS.ProcessEnv, variable: string): string | undefined {
  const address = setting(env, variable);
  if (address !== undefined) assertAddress(address, variable, 'correct it, or unset it');
  return address;
}
