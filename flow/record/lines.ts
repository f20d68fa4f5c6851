// Understood steps as the values of a flow's file, with secrets and pictures in their places.
import { createHash } from 'node:crypto';
import type { ActionOf } from '../../protocol/actions.ts';
import { seedOfCode } from '../../protocol/secrets.ts';
import { startFolderOf } from '../../protocol/start-folder.ts';
import { kindOf, type StepKind } from '../step-kinds.ts';
import { literally, type Noted, Written } from './meaning/plan.ts';
import { SecretNames } from './secret-name.ts';
import { withoutEmptyTitles } from './untitled.ts';

/** `step` is one item of a list of steps, with its `commits` and its `doubt`. An `if` has the steps below it in `bodies`. */
export type Line = { step: Record<string, unknown>; reviews: string[]; bodies?: Record<string, Line[]> } & Pick<
  Noted,
  'stated'
>;

type Fields = Record<string, unknown>;

const isMapping = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A flow starts an app in the home, unless it says otherwise. */
function inItsFolder(args: unknown): unknown {
  const open = (Array.isArray(args) ? { command: args } : args) as Pick<ActionOf<'open'>, 'command' | 'cwd'>;
  const cwd = open.cwd ?? startFolderOf(open.command);
  return cwd === '~' && !open.cwd ? args : { ...open, cwd };
}

export class LineWriter {
  /** Pictures by their path from the flow. */
  readonly images = new Map<string, Buffer>();
  readonly secrets = new Set<string>();
  readonly #names = new SecretNames();
  readonly #imageFolder: string;

  constructor(steps: Noted[], imageFolder: string) {
    this.#imageFolder = imageFolder;
    // A declared secret keeps its name.
    for (const { secret, password } of steps) if (secret !== undefined && !password) this.#names.for(secret, '\0');
  }

  lineOf(noted: Noted): Line {
    const { fragile, reviews = [], doubts = [], stated } = noted;
    const layout = fragile && doubts.length === 0 ? [`${fragile}, so a change of layout can mislead it.`] : [];
    const doubt = doubts.length > 0 && { doubt: [...new Set(doubts)].join(' ') };
    return { step: { ...this.#stepOf(noted), ...doubt }, reviews: [...layout, ...reviews], ...(stated && { stated }) };
  }

  #stepOf({ kind, args, secret: wanted, password, commits }: Noted): Fields {
    const { short: [short] = [], types } = kindOf({ kind: kind as StepKind });
    const given = kind === 'open' ? inItsFolder(this.#convert(args)) : this.#convert(args);
    const fields: Fields = isMapping(given) ? given : { [short ?? '']: given };
    if (wanted !== undefined && types) {
      const secret = password === undefined ? wanted : this.#names.for(wanted, password.join(''));
      const totp = seedOfCode(secret);
      if (totp && kind !== 'fill') return { ask: 'Enter the one-time code' };
      this.secrets.add(totp ?? secret);
      fields[types] = totp ? { totp } : `\${${secret}}`;
    }
    if (commits) fields.commits = true;
    const isShort =
      short !== undefined && Object.keys(fields).join() === short && !(isMapping(given) && !types && short === 'text');
    return { [kind]: isShort ? fields[short] : fields };
  }

  #convert(value: unknown, key = ''): unknown {
    if (key === 'image' && typeof value === 'string') {
      const path = `${this.#imageFolder}/${createHash('sha256').update(value).digest('hex').slice(0, 8)}.png`;
      this.images.set(path, Buffer.from(value, 'base64'));
      return path;
    }
    if (value instanceof Written) return value.template;
    if (typeof value === 'string') return key === 'expr' ? value : literally(value);
    if (Array.isArray(value)) return value.map((item) => this.#convert(item));
    if (!isMapping(value)) return value;
    const [{ args } = { args: value }] = withoutEmptyTitles({ kind: '', args: value });
    const isBare = value.window === '' && Object.values(value).filter((item) => item !== undefined).length === 1;
    return Object.fromEntries(
      Object.entries(isBare ? { role: 'dialog' } : (args as Fields)).flatMap(([inner, item]) =>
        item === undefined ? [] : [[inner, this.#convert(item, inner)]],
      ),
    );
  }
}
