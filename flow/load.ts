// Reads a flow with its fragments, and finds all that can be found wrong before a desktop starts.
import { resolve } from 'node:path';
import { chooseModel, providers } from '../agent/models.ts';
import type { AgentSettings } from '../agent/settings.ts';
import { faultOf, messageOf } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import { didYouMean } from '../base/suggest.ts';
import { parseTemplate } from '../base/template.ts';
import { quote } from '../base/text.ts';
import { assertUsableSecret, missingSecret, readSecret } from '../protocol/secrets.ts';
import { namePattern } from './fields.ts';
import { fileFaults, missingFile, readText } from './named-files.ts';
import { beside, type Flow, parseFlow, sections, type Step } from './parse.ts';
import { flowLimits, InvalidFlow, type Path, type Place, problemAt } from './source.ts';
import { argOf, kindOf, stepFaults } from './step-kinds.ts';
import { stepsIn, textsOf, walk } from './tree.ts';
import { variablesIn } from './variables.ts';

/** The variables that `steps` use or declare. One that has no other value than the flow's default is `required`. */
export type RowVariables = Map<string, { required: boolean; isUsed: boolean }>;

/** `passed` gives, for each variable that a `use` has set, the flow's own that its value is made of. */
type Scope = { flow: Flow; names: string[]; passed: Map<string, string[]>; chain: string[] };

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

export function problemsOf(error: unknown): string[] {
  return error instanceof InvalidFlow ? error.problems : [messageOf(error)];
}

/** A misspelt name would leave the fragment with its default. */
function unknownToFragment(step: Step): string[] {
  if (step.kind !== 'use' || !step.args.vars) return [];
  const known = stepsIn([step]).flatMap((each) => [
    ...Object.keys(each.fragment?.vars ?? {}),
    ...(each === step ? [] : variablesIn(each.args)),
  ]);
  return Object.keys(step.args.vars)
    .filter((name) => !known.includes(name))
    .map(
      (name) => `${step.args.flow} has no variable ${quote(name)}.${didYouMean(name, known)} Correct it, or remove it.`,
    );
}

class Loader {
  readonly problems: string[] = [];
  /** Set while the steps that run for each row are checked. */
  rowVariables: RowVariables | undefined;
  /** The variables from outside that reach a step. */
  readonly used = new Set<string>();
  readonly #top: Flow;
  readonly #options: LoadOptions;
  readonly #fragments = new Map<string, Flow>();
  /** Variables that a `read` has set by the step being checked. They outlive a fragment. */
  readonly #read = new Set<string>();
  #steps = 0;

  constructor(top: Flow, options: LoadOptions) {
    this.#top = top;
    this.#options = options;
  }

  async checkHead(flow: Flow): Promise<void> {
    const { knownSecrets = [], env = process.env } = this.#options;
    const at = (...path: Path): Place => flow.source.placeOf(path);
    if (flow.steps.length === 0) this.#report(at('steps'), 'steps is empty. Give at least one.');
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
    const scopes = new Map<Step | undefined, Scope | void>();
    for (const { step, parent } of walk(steps)) {
      if (++this.#steps > flowLimits.steps) {
        const message = `With its fragments, this flow has more than ${flowLimits.steps} steps. Split it.`;
        throw new InvalidFlow([problemAt(this.#top.source.placeOf(['steps']), message)]);
      }
      const scope = scopes.get(parent) ?? top;
      const { source, file } = scope.flow;
      this.#report(step.place, ...stepFaults(step));
      for (const { text, path, fileKind } of textsOf(step)) {
        const place = (): Place => source.placeOf([...step.place.path, step.kind, ...path]);
        if (fileKind && text.includes('${'))
          this.#report(place(), `The path of ${quote(text)} cannot hold a variable. Write it out.`);
        else if (fileKind)
          this.#report(place(), ...(await fileFaults(fileKind, beside(file, text), this.#options.updateSnapshots)));
        else if (text.includes('${')) this.#report(place(), ...this.#variableFaults(step, text, path, scope));
      }
      const name = argOf(step, 'sets');
      if (name && this.#top.secrets.includes(name))
        this.#report(step.place, `${name} is a secret. Choose another name.`);
      if (name) this.#read.add(name.normalize('NFC'));
      if (kindOf(step).usesModel) this.#checkModel(step);
      scopes.set(step, step.kind === 'use' ? await this.#follow(step, scope) : scope);
    }
    if (this.problems.length === 0)
      for (const step of stepsIn(steps)) this.#report(step.place, ...unknownToFragment(step));
  }

  #checkModel({ place }: Step): void {
    const { agent = {}, env = process.env } = this.#options;
    const keys = Object.values(providers).map(({ keyVariable }) => keyVariable);
    const isUnasked = !agent.model && !agent.baseUrl && !keys.some((key) => env[key]?.trim());
    if (isUnasked && this.#top.maySkip) this.#top.lacks = `a model's key in one of ${keys.join(', ')}`;
    else
      for (const fault of faultOf(() => chooseModel(agent.model, env, agent)))
        this.#report(place, `An agent step needs a model. ${fault}`);
  }

  #variableFaults(step: Step, text: string, path: Path, { names, passed }: Scope): string[] {
    const faults = faultOf(() => parseTemplate(text));
    if (faults.length > 0) return faults;
    const { secrets } = this.#top;
    const isTyped = path.join('.') === kindOf(step).types;
    return parseTemplate(text).flatMap((piece) => {
      if (typeof piece === 'string') return [];
      const { name } = piece;
      if (secrets.includes(name))
        return isTyped ? [] : [`The secret ${name} can only be typed. Use it in type, or as the value of fill.`];
      const isOwn = !passed.has(name) && !this.#read.has(name);
      if (isOwn) this.declare([name], !names.includes(name));
      // What a `use` passes on counts once the fragment uses it.
      for (const source of step.kind === 'use' ? [] : (passed.get(name) ?? (isOwn ? [name] : []))) this.#use(source);
      if (this.rowVariables) return [];
      if (names.includes(name) || this.#read.has(name)) return [];
      const guess = didYouMean(name, [...names, ...this.#read, ...secrets]);
      return [
        `Unknown variable ${quote(name)}.${guess} Set it in vars or with --var, or write $\${ for a literal \${.`,
      ];
    });
  }

  declare(names: string[], required = false): void {
    for (const name of names) {
      const known = this.rowVariables?.get(name);
      this.rowVariables?.set(name, { required: required || Boolean(known?.required), isUsed: Boolean(known?.isUsed) });
    }
  }

  #use(name: string): void {
    this.used.add(name);
    const known = this.rowVariables?.get(name);
    if (known) known.isUsed = true;
  }

  /** Gives the scope of the fragment's steps. */
  async #follow(step: Extract<Step, { kind: 'use' }>, { names, passed, chain }: Scope): Promise<Scope | void> {
    // A step of a fragment that is used twice comes here twice, and the walk must not enter a circle.
    step.fragment = undefined;
    const file = beside(step.place.file, step.args.flow);
    if (chain.some((each) => resolve(each) === resolve(file)))
      return this.#report(
        step.place,
        `Fragments use each other in a circle: ${[...chain, file].join(' > ')}. Remove one use.`,
      );
    if (chain.length > flowLimits.fragmentDepth)
      return this.#report(step.place, `Fragments are nested more than ${flowLimits.fragmentDepth} deep. Flatten them.`);
    if (!(await factsOf(file))) return;
    try {
      step.fragment = this.#fragments.get(file) ?? (await this.#adopt(file));
    } catch (error) {
      this.problems.push(...problemsOf(error));
      return;
    }
    const own = Object.keys({ ...(!this.rowVariables && step.fragment.vars), ...step.args.vars });
    const { fragment, args } = step;
    this.declare(Object.keys(fragment.vars).filter((name) => !args.vars?.[name]?.includes('${')));
    const sourcesOf = (value: string): string[] =>
      faultOf(() => parseTemplate(value)).length > 0
        ? []
        : variablesIn(value).flatMap((name) => passed.get(name) ?? [name]);
    const given = Object.entries(args.vars ?? {}).map(([name, value]) => [name, sourcesOf(value)] as const);
    return {
      flow: fragment,
      names: [...names, ...own],
      passed: new Map([...passed, ...given]),
      chain: [...chain, file],
    };
  }

  /** A fragment's secrets and files become the flow's. */
  async #adopt(file: string): Promise<Flow> {
    const fragment = parseFlow(await readText(file), file);
    this.#fragments.set(file, fragment);
    await this.checkHead(fragment);
    for (const section of (['before', 'after'] as const).filter((each) => fragment[each].length > 0))
      this.#report(fragment.source.placeOf([section]), `A fragment cannot have ${section}. Move these into steps.`);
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
  const flow = parseFlow(text, file);
  flow.maySkip = options.skippable?.includes(file);
  const loader = new Loader(flow, options);
  await loader.checkHead(flow);
  const { given = [] } = options;
  for (const section of sections) {
    loader.rowVariables = section === 'steps' ? options.rowVariables : undefined;
    // A recorded flow has a default for each variable, which a misspelt heading must not put into every row.
    const names = loader.rowVariables ? given : [...Object.keys(flow.vars), ...given];
    loader.declare(Object.keys(flow.vars));
    await loader.checkSteps(flow[section], { flow, names, passed: new Map(), chain: [file] });
  }
  flow.usedVars = [...loader.used];
  if (loader.problems.length > 0) throw new InvalidFlow(loader.problems);
  return flow;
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
  const used = flows.flatMap(({ usedVars }) => usedVars);
  const isSecret = (name: string): boolean => flows.some(({ secrets }) => secrets.includes(name));
  for (const name of problems.length > 0 ? [] : (options.given ?? [])) {
    if (isSecret(name)) problems.push(`${name} is a secret: set it in the environment, not with --var.`);
    else if (!used.includes(name))
      problems.push(
        `No step uses the variable ${quote(name)}.${didYouMean(name, used)} Correct its name, or leave it out.`,
      );
  }
  if (problems.length > 0) throw new InvalidFlow(problems);
  return flows;
}
