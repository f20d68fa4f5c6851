// The files that a flow names, and what can be wrong with them before a desktop starts.
import { basename, dirname } from 'node:path';
import { answerReader } from '../agent/answer-schema.ts';
import { decodeText } from '../base/decode.ts';
import { faultOf, messageOf, usageError } from '../base/errors.ts';
import { factsOf, listFolder, readInput } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';
import { snapshotFaults } from './rules.ts';
import { flowLimits, InvalidFlow } from './source.ts';

const pngStart = Buffer.from('89504e47', 'hex');

export async function readText(file: string): Promise<string> {
  const bytes = await readInput(file, { maxBytes: flowLimits.fileBytes + 1 });
  if (bytes.length > flowLimits.fileBytes)
    throw new InvalidFlow([`${file}:1: This file is larger than 1 MB. Split it into smaller files.`]);
  return decodeText(bytes, file);
}

export async function readSchema(file: string): Promise<object> {
  const text = await readText(file);
  const schema = parseJson(text);
  if (typeof schema === 'object' && schema !== null && !Array.isArray(schema)) return schema;
  const [fault = 'It is not a JSON object'] = faultOf(() => JSON.parse(text));
  throw usageError(`${file} is not a JSON Schema. ${fault}. Write it as plain JSON, such as {"type": "string"}.`);
}

export async function missingFile(file: string, fix?: string): Promise<string[]> {
  if (await factsOf(file)) return [];
  const hint = fix ?? didYouMean(basename(file), await listFolder(dirname(file)).catch(() => []));
  return [`${file} does not exist.${hint} Paths are relative to the flow.`];
}

/** `kind` is the key that names the file. With `willBeWritten`, a screenshot or a snapshot need not be there yet. */
export async function fileFaults(kind: string, file: string, willBeWritten = false): Promise<string[]> {
  const isBaseline = kind === 'screenshot' || kind === 'snapshot';
  if (kind === 'screenshot' && !/\.png$/i.test(file)) return ['A screenshot is a PNG. End its name with .png.'];
  if (isBaseline && willBeWritten) return [];
  const missing = await missingFile(file, isBaseline ? ' Write it with --update-snapshots.' : undefined);
  if (missing.length > 0 || kind === 'flow') return missing;
  try {
    if (kind === 'snapshot') return snapshotFaults(await readText(file)).map((fault) => `${file}: ${fault}`);
    if (kind === 'schema') return await answerReader(await readSchema(file)).then(() => []);
    const isPng = pngStart.equals(await readInput(file, { maxBytes: pngStart.length }));
    return isPng ? [] : [`${file} is not a PNG. Save it as one.`];
  } catch (error) {
    return [messageOf(error)];
  }
}
