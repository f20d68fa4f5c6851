// A target as a person would write it, ready to paste: into a flow, and into a program that uses the library.
import { inline } from '../base/inline.ts';
import { speltOut } from '../base/text.ts';
import { sides, type WrittenTarget } from './targets.ts';

const isGiven = ([, value]: [string, unknown]): boolean => value !== undefined;
const keysOf = (target: WrittenTarget): string[] =>
  Object.entries(target)
    .filter(isGiven)
    .map(([key]) => key);
const isOnlyText = (target: WrittenTarget): boolean => keysOf(target).join() === 'text';

/** Any arguments of a step, such as a menu's path. Their texts stay text, also those that look like a variable. */
export function asYaml(value: unknown): string {
  const literal = JSON.stringify(value, (_key, part: unknown) =>
    typeof part === 'string' ? part.replaceAll('${', () => '$${') : part,
  );
  return inline(JSON.parse(literal));
}

/** Such as `{ role: button, name: Save }`. An `image` is the path of its file. */
export function targetAsYaml(target: WrittenTarget): string {
  const anchors = sides.flatMap((side) =>
    target[side] && isOnlyText(target[side]) ? [[side, target[side].text]] : [],
  );
  return asYaml({ ...target, ...Object.fromEntries(anchors) });
}

/** A string literal of JavaScript. */
export const asLiteral = (text: string): string =>
  `'${text.replaceAll(/[\\']/g, '\\$&').replaceAll(/[\p{Cc}\p{Zl}\p{Zp}]/gu, speltOut)}'`;

function optionsOf(options: Record<string, string | true | undefined>): string[] {
  const given = Object.entries(options).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${value === true ? value : asLiteral(value)}`,
  );
  return given.length > 0 ? [`{ ${given.join(', ')} }`] : [];
}

/** The `getBy…` call for a target's own keys. It is empty if there are none, and missing if no call takes them all. */
function callFor(own: WrittenTarget): string | undefined {
  const { role, name, label, text, description, id, css, image, row, keyColumn, column } = own;
  const [place, exact] = [{ row, keyColumn, column }, true as const];
  const call = (method: string, first: string | undefined, options = {}): string =>
    `.${method}(${[...(first === undefined ? [] : [asLiteral(first)]), ...optionsOf(options)].join(', ')})`;
  const hasOnly = (...keys: string[]): boolean => keysOf(own).every((key) => keys.includes(key));
  const inTable = Object.keys(place);
  if (hasOnly()) return '';
  if (hasOnly(...inTable)) return call('getByCell', undefined, place);
  // A role's name is also matched against a field's caption.
  if (role && hasOnly('role', name === undefined ? 'label' : 'name', 'description', ...inTable)) {
    const isWorded = (name ?? label ?? description) !== undefined;
    return call('getByRole', role, { name: name ?? label, description, exact: isWorded || undefined, ...place });
  }
  if (hasOnly('label', ...inTable)) return call('getByLabel', label, { exact, ...place });
  if (hasOnly('text', ...inTable)) return call('getByText', text, { exact, ...place });
  if (hasOnly('description')) return call('getByTitle', description, { exact });
  if (hasOnly('id')) return call('getByTestId', id);
  if (hasOnly('css')) return call('locator', css);
  return hasOnly('image') ? call('getByImage', image) : undefined;
}

/**
 * Such as `desktop.getByRole('button', { name: 'Save', exact: true })`. It gives nothing where the library has no
 * locator that means the same, as for `at`, or a `name` with no `role`.
 */
export function targetAsCode(target: WrittenTarget): string | undefined {
  const { window, within, nth, by, rightOf: _right, leftOf: _left, above: _above, below: _below, ...own } = target;
  const root = window === undefined ? 'desktop' : `desktop.window(${asLiteral(window)})`;
  const scope = within ? targetAsCode({ ...within, window: window ?? within.window }) : root;
  const call = callFor(own);
  if (scope === undefined || call === undefined || (call === '' && (within ?? window === undefined))) return undefined;
  let code = scope + call;
  for (const side of sides) {
    const anchor = target[side];
    if (!anchor) continue;
    const other = isOnlyText(anchor) ? asLiteral(anchor.text ?? '') : targetAsCode(anchor);
    if (other === undefined) return undefined;
    code += `.${side}(${other})`;
  }
  return `${code}${by ? '.byPixels()' : ''}${nth === undefined ? '' : `.nth(${nth})`}`;
}
