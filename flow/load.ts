// Reads a flow with its fragments, and finds all that can be found wrong before a desktop starts.
import { resolve } from 'node:path';
import { chooseModel, providers } from '../agent/models.ts';
import type { AgentSettings } from '../agent/settings.ts';
import { faultOf } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import { didYouMean } from '../base/suggest.ts';
import { quote } from '../base/text.ts';
import { assertUsableSecret, missingSecret, readSecret } from '../protocol/secrets.ts';
import { readSeed } from '../protocol/totp.ts';
import { namePattern } from './fields.ts';
import { fileFaults, missingFile, readText } from './named-files.ts';
import { beside, type Flow, parseFlow, sections, type Step } from './parse.ts';
import { wheneverFaults } from './rules.ts';
import { Names, type RowVariables, type Scope, unknownToFragment } from './scope.ts';
import { flowLimits, InvalidFlow, type Path, type Place, problemAt, problemsOf } from './source.ts';
import { seedOf, stepFaults, usesModel } from './step-kinds.ts';
import { pathOf, stepsIn, textsOf, walk } from './tree.ts';

export type LoadOptions = {
  /** For a flow that runs on rows of data. It is filled in, and no variable of `steps` counts as unknown. */
  rowVariables?: RowVariables;
  /** The names of the variables that come from outside. */
  given?: string[];
  /** The secrets that a running desktop has already. */
  knownSecrets?: string[];
  /** Missing screenshots and snapshots are about to be written. */
  updateSnapshots?: boolean;
  agent?: AgentSettings;
  /** The flows that were found in a folder. */
  skippable?: string[];
  env?: NodeJS.ProcessEnv;
};

class Loader {
  readonly problems: string[] = [];
  readonly names: Names;
  readonly #top: Flow;
  readonly #options: LoadOptions;
  readonly #fragments = new Map<string, Flow>();
  #steps = 0;

  constructor(top: Flow, options: LoadOptions) {
    this.#top = top;
    this.#options = options;
    this.names = new Names(top, (place, ...messages) => this.#report(place, ...messages));
  }

  async checkHead(flow: Flow): Promise<void> {
    const { knownSecrets = [], env = process.env } = this.#options;
    const at = (...path: Path): Place => flow.source.placeOf(path);
    if (flow.steps.length === 0) this.#report(at('steps'), 'steps is empty. Give at least one step.');
    for (const name of Object.keys(flow.vars).filter((each) => !namePattern.test(each)))
      this.#report(
        at('vars', name),
        `${quote(name)} cannot name a variable. Start with a letter, and use letters, digits and _.`,
      );
    for (const [index, name] of flow.secrets.entries()) {
      if (Object.hasOwn(flow.vars, name))
        this.#report(at('vars', name), `${name} is a secret too. Remove it from vars.`);
      if (knownSecrets.includes(name)) continue;
      const faults = faultOf(() => {
        const value = readSecret(name, env);
        if (value === undefined) throw missingSecret(name);
        assertUsableSecret(name, value);
      });
      this.#report(at('secrets', index), ...faults);
    }
    for (const { from, to, place } of flow.files) {
      if (/^\/|(^|\/)\.\.(\/|$)/.test(to))
        this.#report(place, `${quote(to)} is outside the desktop's home. Start it with ~/.`);
      this.#report(place, ...(await missingFile(from)));
    }
  }

  async checkSteps(steps: Step[], top: Scope): Promise<void> {
    const scopes = new Map<Step | undefined, Scope>();
    for (const { step, parent } of walk(steps)) {
      const scope = scopes.get(parent) ?? top;
      const { steps: most, stepDepth } = flowLimits;
      const excess =
        ++this.#steps > most
          ? `has more than ${most} steps`
          : scope.depth > stepDepth && `nests steps more than ${stepDepth} deep`;
      if (excess)
        throw new InvalidFlow([
          problemAt(
            this.#top.source.placeOf(['steps']),
            `With its fragments, this flow ${excess}. Split it into several flows.`,
          ),
        ]);
      this.#report(step.place, ...stepFaults(step));
      await this.#checkFiles(step, scope.flow);
      await this.names.check(step, scope);
      await this.#checkSeed(step);

      if (usesModel(step)) this.#checkModel(step);
      if (step.kind === 'use') await this.#follow(step, scope);
      scopes.set(step, this.names.below(step, scope));
    }
    if (this.problems.length === 0)
      for (const step of stepsIn(steps)) this.#report(step.place, ...(await unknownToFragment(step)));
  }

  async #checkFiles(step: Step, { source, file }: Flow): Promise<void> {
    const willBeWritten = this.#options.updateSnapshots && step.kind === 'expect';
    for (const { text, path, fileKind } of textsOf(step)) {
      if (!fileKind) continue;
      const faults = text.includes('${')
        ? [`The path of ${quote(text)} cannot hold a variable. Write it out.`]
        : await fileFaults(fileKind, beside(file, text), willBeWritten);
      this.#report(source.placeOf(pathOf(step, path)), ...faults);
    }
  }

  async #checkSeed(step: Step): Promise<void> {
    const { knownSecrets = [], env = process.env } = this.#options;
    const name = seedOf(step);
    if (name === undefined) return;
    // What is written may be the seed itself, by mistake, so it is not quoted.
    if (!this.#top.secrets.includes(name))
      return this.#report(
        step.place,
        'totp takes the name of a secret, and never the seed itself. List that name in secrets.',
      );
    if (knownSecrets.includes(name) || this.problems.length > 0) return;
    this.#report(step.place, ...(await readSeed(name, readSecret(name, env) ?? '').then(() => [], problemsOf)));
  }

  checkWhenever(step: Step): void {
    const isPlainIf = step.kind === 'if' && !step.bodies?.else;
    this.#report(
      step.place,
      ...(isPlainIf ? wheneverFaults(step.args) : ['Each item of whenever is an if with a then, and no else.']),
    );
  }

  #checkModel({ place, kind }: Step): void {
    const { agent = {}, env = process.env } = this.#options;
    const keys = Object.values(providers).map(({ keyVariable }) => keyVariable);
    const isUnasked = !agent.model && !agent.via && !agent.baseUrl && !keys.some((key) => env[key]?.trim());
    if (isUnasked && this.#top.maySkip) this.#top.lacks = `a model's key in one of ${keys.join(', ')}`;
    else
      for (const fault of faultOf(() => chooseModel(agent.model, env, agent)))
        this.#report(place, `${kind === 'agent' ? 'An agent step' : 'A judge'} needs a model. ${fault}`);
  }

  async #follow(step: Extract<Step, { kind: 'use' }>, { chain }: Scope): Promise<void> {
    // A step of a fragment that is used twice comes here twice, and the walk must not enter a circle.
    step.fragment = undefined;
    const file = beside(step.place.file, step.args.flow);
    if (chain.some((each) => resolve(each) === resolve(file)))
      return this.#report(
        step.place,
        `Fragments use each other in a circle: ${[...chain, file].join(' > ')}. Remove one use.`,
      );
    if (chain.length > flowLimits.fragmentDepth)
      return this.#report(
        step.place,
        `Fragments are nested more than ${flowLimits.fragmentDepth} deep. Move the steps of the inner fragments into the outer ones.`,
      );
    if (!(await factsOf(file))) return;
    try {
      step.fragment = this.#fragments.get(file) ?? (await this.#adopt(file));
    } catch (error) {
      this.problems.push(...problemsOf(error));
    }
  }

  /** A fragment's secrets and files become the flow's. */
  async #adopt(file: string): Promise<Flow> {
    const fragment = parseFlow(await readText(file), file);
    this.#fragments.set(file, fragment);
    await this.checkHead(fragment);
    for (const key of ([...sections, 'outputs'] as const).filter(
      (each) => each !== 'steps' && fragment[each].length > 0,
    ))
      this.#report(
        fragment.source.placeOf([key]),
        `A fragment cannot have ${key}. Move these into ${key === 'before' || key === 'after' ? 'steps' : 'the flow that uses it'}.`,
      );
    this.#top.secrets.push(...fragment.secrets);
    this.#top.files.push(...fragment.files);
    this.#top.keep.push(...fragment.keep);
    Object.assign(this.#top.needs, fragment.needs);
    return fragment;
  }

  #report(place: Place, ...messages: string[]): void {
    this.problems.push(...messages.map((message) => problemAt(place, message)));
  }
}

/** Throws `InvalidFlow`, with every problem that was found. */
export async function loadFlow(file: string, options: LoadOptions = {}): Promise<Flow> {
  const text = await readText(file).catch((error: unknown) => Promise.reject(new InvalidFlow(problemsOf(error))));
  return checkFlow(parseFlow(text, file), options);
}

/** Loads the fragments of a flow that is parsed, and throws as `loadFlow` does. */
export async function checkFlow(flow: Flow, options: LoadOptions = {}): Promise<Flow> {
  const { file } = flow;
  flow.maySkip = options.skippable?.includes(file);
  const loader = new Loader(flow, options);
  await loader.checkHead(flow);
  const { given = [] } = options;
  const { names } = loader;
  for (const section of sections) {
    names.rowVariables = section === 'before' || section === 'after' ? undefined : options.rowVariables;
    // A recorded flow has a default for each variable, which a misspelt heading must not put into every row.
    const known = names.rowVariables ? given : [...Object.keys(flow.vars), ...given];
    names.declare(Object.keys(flow.vars));
    await loader.checkSteps(flow[section], { flow, names: known, passed: new Map(), chain: [file], depth: 0 });
  }
  for (const step of flow.whenever) loader.checkWhenever(step);
  names.checkOutputs();
  flow.usedVars = [...names.used];
  if (loader.problems.length > 0) throw new InvalidFlow(loader.problems);
  return flow;
}

/** A problem for each variable from outside that none of the flows takes. */
export function unusedVars(flows: Flow[], given: string[] = []): string[] {
  const used = flows.flatMap(({ usedVars }) => usedVars);
  return given.flatMap((name) => {
    if (flows.some(({ secrets }) => secrets.includes(name)))
      return `${name} is a secret: set it in the environment, not with --var.`;
    return used.includes(name)
      ? []
      : `No step uses the variable ${quote(name)}.${didYouMean(name, used)} Correct its name, or leave it out.`;
  });
}

export async function loadFlows(files: string[], options: LoadOptions = {}): Promise<Flow[]> {
  const flows: Flow[] = [];
  const problems: string[] = [];
  for (const file of files) {
    await loadFlow(file, options).then(
      (flow) => flows.push(flow),
      (error: unknown) => problems.push(...problemsOf(error)),
    );
  }
  if (problems.length === 0) problems.push(...unusedVars(flows, options.given));
  if (problems.length > 0) throw new InvalidFlow(problems);
  return flows;
}
