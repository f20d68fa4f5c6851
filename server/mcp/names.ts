// Names for tools and their arguments that every client takes: ASCII letters, digits and underscores.
import { createHash } from 'node:crypto';

/** Models take 64 characters, and a client puts its own prefix, such as `mcp__deskhand__`, in front. */
const maxCharacters = 48;
const digestCharacters = 8;

const withoutAccents = (name: string): string => name.normalize('NFKD').replaceAll(/\p{M}/gu, '');

function stemOf(name: string): string {
  const words = withoutAccents(name).match(/[A-Za-z\d]+/g) ?? [];
  return (/^[A-Za-z]/.test(words[0] ?? '') ? words : ['x', ...words]).join('_');
}

/**
 * A different plain name for each of `names`, and none of `reserved`. Where two would be the same, both get a digest,
 * so that adding a name never hands an older one's spelling to it. No stem has the two underscores before a digest.
 */
export function plainNameAmong(names: string[], reserved: string[] = []): (name: string) => string {
  const stems = [...reserved, ...names.map(stemOf)];
  return (name) => {
    const stem = stemOf(name);
    const isWhole = stem.length <= maxCharacters && !/[^ -~]/.test(withoutAccents(name));
    if (isWhole && stems.indexOf(stem) === stems.lastIndexOf(stem)) return stem;
    const digest = createHash('sha256').update(name).digest('hex').slice(0, digestCharacters);
    return `${stem.slice(0, maxCharacters - digestCharacters - 2)}__${digest}`;
  };
}
