// The manual's pages, and the code in them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/files.ts';

export const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'image/README.md',
  ...readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string) => readFileSync(join(root, page), 'utf8');

export const fence = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

/** The examples on the generated pages are checked where they come from, by reference.unit.test.ts. */
const written = pages.filter((page) => !page.startsWith('docs/reference/'));

export const samples = written.flatMap((page) =>
  [...textOf(page).matchAll(fence)].map(([, indent = '', language = '', code = '']) => ({
    page,
    language,
    code: code.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
  })),
);

/** The one sample on a page that holds these words. */
export function sampleOf(name: string, words: string) {
  const found = samples.filter(
    ({ page, code }) => (page === name || page === `docs/${name}.md`) && code.includes(words),
  );
  if (found.length !== 1 || !found[0])
    throw new Error(`${found.length} samples in ${name} hold ${JSON.stringify(words)}.`);
  return found[0];
}
