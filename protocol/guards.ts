// The guards that a desktop is started with. They cannot be loosened while it runs.
import { messageOf, usageError } from '../base/errors.ts';
import { parseHostRule, parseRequestRule } from './network-rules.ts';

export type Guards = {
  /** Apps reach only these hosts, such as `*.example.com`. */
  allowHost?: string[];
  /** Apps reach no host. */
  offline?: boolean;
  /** Requests that wait for a person, such as `POST shop.example/checkout*`. */
  hold?: string[];
  /** Requests that are recorded and dropped. */
  block?: string[];
  /** A regular expression. A control whose name it matches is used only after a person has agreed. */
  confirm?: string;
};

export function guardsNetwork({ allowHost = [], offline, hold = [], block = [] }: Guards): boolean {
  return offline === true || allowHost.length + hold.length + block.length > 0;
}

export function neverMatched(rule: string): string {
  return `The rule ${JSON.stringify(rule)} never matched a request, so it stopped nothing.`;
}

export function confirmPattern(source: string): RegExp {
  try {
    const pattern = new RegExp(source, 'i');
    if (pattern.test('')) throw new Error('it matches every name');
    return pattern;
  } catch (error) {
    throw usageError(
      `--confirm ${JSON.stringify(source)} is not usable (${messageOf(error)}): give words joined by |, such as 'pay|delete'.`,
    );
  }
}

/** Picks the guards out of some options, and refuses any that cannot be understood. */
export function readGuards({ allowHost = [], offline = false, hold = [], block = [], confirm }: Guards): Guards {
  if (offline && allowHost.length > 0)
    throw usageError('--offline allows no host, so it cannot go with --allow-host. Remove one of the two options.');
  allowHost.forEach(parseHostRule);
  [...hold, ...block].forEach(parseRequestRule);
  if (confirm !== undefined) confirmPattern(confirm);
  return { allowHost, offline, hold, block, confirm };
}

/** The first guard that was asked for and that a running desktop does not have, as its flag. */
export function missingGuard(wanted: Guards, has: Guards): string | undefined {
  const allowed = has.allowHost ?? [];
  const isNarrower = has.offline || (allowed.length > 0 && allowed.every((host) => wanted.allowHost?.includes(host)));
  if (wanted.offline && !has.offline) return '--offline';
  if (wanted.allowHost?.length && !isNarrower) return '--allow-host';
  if (wanted.confirm !== undefined && wanted.confirm !== has.confirm) return '--confirm';
  const lacking = (['hold', 'block'] as const).find((kind) => wanted[kind]?.some((rule) => !has[kind]?.includes(rule)));
  return lacking && `--${lacking}`;
}
