// What a client's flow may reach. A flow is the controller's to read and run, and that has rights which a client lacks.
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import { factsOf, listFolder } from '../../base/files.ts';
import { assertFitsValues } from '../../flow/doubtful.ts';
import { loadFlows } from '../../flow/load.ts';
import { readText } from '../../flow/named-files.ts';
import { beside, type Flow, parseFlow } from '../../flow/parse.ts';
import { usesModel } from '../../flow/step-kinds.ts';
import { allStepsOf, textsOf, usesCss } from '../../flow/tree.ts';

/** Apps can write here, so nothing in it is the project's own. */
const appsFolder = 'files';
const maxDepth = 20;

/** With its links followed, as far as it exists. Where the controller may not look, the root helper checks the links. */
function realPathOf(path: string): Promise<string> {
  const parent = dirname(path);
  return realpath(path).catch(async () => (parent === path ? path : join(await realPathOf(parent), basename(path))));
}

const holds = (folder: string, path: string): boolean => `${path}${sep}`.startsWith(join(folder, sep));

/** `root` is a folder of the project. */
export async function assertInside(root: string, path: string): Promise<void> {
  const [project, real] = await Promise.all([realPathOf(resolve()), realPathOf(resolve(path))]);
  if (holds(join(project, root), real)) return;
  const where = root === '.' ? 'the project' : `the project's ${root}/ folder`;
  throw new DeskhandError('forbidden', `${path} leads outside ${where}. Move it there, or use deskhand test.`);
}

async function assertAllInside(root: string, path: string, depth = 0): Promise<void> {
  await assertInside(root, path);
  if (!(await factsOf(path))?.isFolder) return;
  if (depth > maxDepth)
    throw new DeskhandError(
      'too_large',
      `${path} is more than ${maxDepth} folders deep. Move its files into fewer levels of folders.`,
    );
  for (const name of await listFolder(path)) await assertAllInside(root, join(path, name), depth + 1);
}

function refuse(message: string): never {
  throw new DeskhandError('forbidden', message);
}

/** For steps that the client has written itself. */
export function assertNoSelectors(flow: Flow, secrets: string[]): void {
  if (secrets.length > 0 && allStepsOf(flow).some(usesCss))
    refuse('A selector could spell out a secret that a page holds. Go by text, label or role.');
}

/** Comes before the flow is loaded, since even a loader's complaints would tell of the files that it names. */
export async function assertConfined(
  file: string,
  limits: { root: string; secrets: string[] },
  checked = new Set<string>(),
): Promise<void> {
  if (checked.has(resolve(file))) return;
  checked.add(resolve(file));
  if (!/\.ya?ml$/i.test(file)) refuse(`${file} is not a flow. Give the path of a .yaml file.`);
  await assertInside(limits.root, file);
  if (holds(await realPathOf(resolve(appsFolder)), await realPathOf(resolve(file))))
    refuse(`${file} is in the apps' folder, from which no flow is run. Move it to flows/.`);
  await assertStepsConfined(parseFlow(await readText(file), file), limits, checked);
}

export async function assertStepsConfined(
  flow: Flow,
  limits: { root: string; secrets: string[] },
  checked = new Set<string>(),
): Promise<void> {
  const { file } = flow;
  const unknown = flow.secrets.find((name) => !limits.secrets.includes(name));
  if (unknown)
    refuse(`${file} needs the secret ${unknown}. Ask your user to start the desktop with --secret ${unknown}.`);
  for (const { from } of flow.files) await assertAllInside(limits.root, from);
  for (const step of allStepsOf(flow)) {
    if (usesModel(step))
      refuse(
        `${file}:${step.place.line}: ${step.kind === 'agent' ? 'An agent step' : 'A judge'} would use a provider's key. Do that part yourself.`,
      );
    for (const { text, fileKind } of textsOf(step)) {
      if (fileKind === 'flow') await assertConfined(beside(file, text), limits, checked);
      else if (fileKind) await assertInside(limits.root, beside(file, text));
    }
  }
}

export async function loadConfined(
  file: string,
  limits: { root: string; secrets: string[] },
  vars: Record<string, string>,
): Promise<Flow> {
  await assertConfined(file, limits);
  const [flow] = await loadFlows([file], { given: Object.keys(vars), knownSecrets: limits.secrets, env: {} });
  if (!flow) throw new DeskhandError('internal', `${file} was not loaded.`);
  assertFitsValues(flow, vars);
  return flow;
}
