// Picks flows by their name or their path, before any is loaded: one that is left out needs no secret and no key.
import { sep } from 'node:path';
import { messageOf, usageError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { readText } from './named-files.ts';
import { parseSource } from './source.ts';

const listedFlows = 10;

function patternOf(text: string): RegExp {
  try {
    return new RegExp(text, 'i');
  } catch (error) {
    throw usageError(
      `--grep takes a regular expression. ${messageOf(error)}. Put a \\ before a sign that stands for itself.`,
      error,
    );
  }
}

/** A file that is no YAML may be one that was meant, so it stays, and its fault is told. */
export async function grepFlows(files: string[], text: string | undefined): Promise<string[]> {
  if (text === undefined) return files;
  const pattern = patternOf(text);
  const [picked, others]: [string[], string[]] = [[], []];
  for (const file of files) {
    const name = await readText(file)
      .then((content) => (parseSource(content, file).data as { name?: unknown } | null)?.name)
      .then(
        (given) => (typeof given === 'string' ? given : ''),
        () => undefined,
      );
    if (name === undefined || (name && pattern.test(name)) || pattern.test(file.replaceAll(sep, '/')))
      picked.push(file);
    else others.push(name ? `${quote(name)} (${file})` : file);
  }
  if (picked.length > 0) return picked;
  const more = others.length > listedFlows ? `, and ${others.length - listedFlows} more` : '';
  throw usageError(
    `No flow's name or path fits --grep ${quote(text)}. There are ${others.slice(0, listedFlows).join(', ')}${more}.`,
  );
}
