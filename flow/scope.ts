// Which variables a step can use, as far as that can be told before a flow runs, and which come from outside.
import { faultOf } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import { parseTemplate } from '../base/template.ts';
import { quote } from '../base/text.ts';
import type { Flow, Step } from './parse.ts';
import { type Path, type Place, problemsOf } from './source.ts';
import { argOf, kindOf } from './step-kinds.ts';
import { allStepsOf, expressionsOf, namesSet, namesUsed, pathOf, stepsIn, textsOf } from './tree.ts';
import { holdersOf, variablesIn } from './variables.ts';

/** The variables that `steps` use or declare. One that has no other value than the flow's default is `required`. */
export type RowVariables = Map<string, { required: boolean; isUsed: boolean }>;

export type Scope = {
  flow: Flow;
  /** The files that lead to it, and how many steps it lies below. */
  chain: string[];
  depth: number;
  /** The variables that have a value from outside the steps. */
  names: string[];
  /** For each variable that a `use` or an `each` has set, the flow's own that its value is made of. */
  passed: Map<string, string[]>;
  /** Its steps may not run, or may run many times. */
  isBranch?: boolean;
  isLoop?: boolean;
};

type Report = (place: Place, ...messages: string[]) => void;

const onlyTyped = (name: string): string =>
  `The secret ${name} can only be typed. Use it in type, or as the value of fill.`;

/** A misspelt name would leave the fragment with its default. */
export async function unknownToFragment(step: Step): Promise<string[]> {
  if (step.kind !== 'use' || !step.args.vars) return [];
  const known: string[] = [];
  for (const each of stepsIn([step]))
    known.push(...Object.keys(each.fragment?.vars ?? {}), ...(each === step ? [] : await namesUsed(each)));
  return Object.keys(step.args.vars)
    .filter((name) => !known.includes(name))
    .map(
      (name) => `${step.args.flow} has no variable ${quote(name)}.${didYouMean(name, known)} Correct it, or remove it.`,
    );
}

export class Names {
  /** Set while the steps that run for each row are checked. */
  rowVariables: RowVariables | undefined;
  /** The variables from outside that reach a step. */
  readonly used = new Set<string>();
  /** Those that a step has set by now, and whether it surely has. They outlive a fragment. */
  readonly #set = new Map<string, boolean>();

  /** Those that can have fields. Any other name with a dot in it is a variable of its own. */
  readonly #records = new Set<string>();

  readonly #top: Flow;
  readonly #report: Report;

  constructor(top: Flow, report: Report) {
    this.#top = top;
    this.#report = report;
  }

  /** Call it for each step in turn. */
  async check(step: Step, scope: Scope): Promise<void> {
    const { place, kind, args } = step;
    const reportAt = (path: Path, faults: string[]): void => {
      if (faults.length > 0) this.#report(scope.flow.source.placeOf(pathOf(step, path)), ...faults);
    };
    for (const { text, path, fileKind } of textsOf(step))
      if (!fileKind) reportAt(path, this.#templateFaults(step, text, path, scope));
    const faultsOf = (names: string[]): string[] =>
      names.length === 0 && kind === 'expect'
        ? ['This expression has no variable, so it asserts nothing. Use a variable that an earlier step has read.']
        : names.flatMap((name) => this.#noteUse(name, scope, 'or in an earlier step'));
    for (const { expression, path } of expressionsOf(step))
      reportAt(path, await expression.names().then(faultsOf, problemsOf));
    if (kind === 'each') reportAt([], faultsOf([args.list]));
    if (kind === 'extract' && args.to && !args.to.includes('${') && (scope.isLoop ?? this.rowVariables))
      reportAt(['to'], [`Each row or pass would replace ${args.to}. Put a variable into its name.`]);
    const name = kind === 'each' ? args.as : argOf(step, 'sets');
    if (name === undefined) return;
    if (this.#top.secrets.includes(name)) this.#report(place, `${name} is a secret. Choose another name.`);
    if (kindOf(step).givesFields) this.#records.add(name);
    if (kind !== 'each') this.#set.set(name, !scope.isBranch || this.#set.get(name) === true);
  }

  #templateFaults(step: Step, text: string, path: Path, scope: Scope): string[] {
    const faults = faultOf(() => parseTemplate(text));
    if (faults.length > 0) return faults;
    const isTyped = path.join('.') === kindOf(step).types;
    return variablesIn(text)
      .filter((name) => !isTyped || !this.#top.secrets.includes(name))
      .flatMap((name) => this.#noteUse(name, scope, 'or write $${ for a literal ${', step.kind === 'use'));
  }

  checkOutputs(): void {
    const { outputs, secrets, source, vars } = this.#top;
    const known = [...namesSet(allStepsOf(this.#top)), ...Object.keys(vars), ...this.used];
    for (const [index, name] of outputs.entries()) {
      const unset = known.includes(name)
        ? []
        : [`No step sets ${quote(name)}.${didYouMean(name, known)} Correct it, or remove it.`];
      this.#report(source.placeOf(['outputs', index]), ...(secrets.includes(name) ? [onlyTyped(name)] : unset));
    }
  }

  declare(names: string[], required = false): void {
    for (const name of names) {
      const known = this.rowVariables?.get(name);
      this.rowVariables?.set(name, { required: required || Boolean(known?.required), isUsed: Boolean(known?.isUsed) });
    }
  }

  /** Gives what is wrong with a use of a variable. What a `use` only passes on counts once the fragment uses it. */
  #noteUse(written: string, { names, passed }: Scope, otherwise: string, isPassedOn = false): string[] {
    const { secrets } = this.#top;
    if (secrets.includes(written)) return [onlyTyped(written)];
    const isThere = (each: string): boolean => passed.has(each) || this.#set.has(each) || names.includes(each);
    const name =
      holdersOf(written).find((each) => isThere(each) && (each === written || this.#records.has(each))) ?? written;
    const isOwn = !passed.has(name) && this.#set.get(name) !== true;
    const isKnown = names.includes(name) || this.#set.has(name);
    if (isOwn) this.declare([name], !isKnown);
    for (const source of isPassedOn ? [] : (passed.get(name) ?? (isOwn ? [name] : []))) this.#use(source);
    if (this.rowVariables || isKnown) return [];
    const guess = didYouMean(name, [...names, ...this.#set.keys(), ...secrets]);
    return [`Unknown variable ${quote(name)}.${guess} Set it in vars or with --var, ${otherwise}.`];
  }

  #use(name: string): void {
    this.used.add(name);
    const known = this.rowVariables?.get(name);
    if (known) known.isUsed = true;
  }

  /** The scope of the steps below a step. That of a `use` is there once its fragment is. */
  below(step: Step, outer: Scope): Scope {
    const { names, passed, chain } = outer;
    const scope = { ...outer, depth: outer.depth + 1 };
    if (step.kind === 'if') return { ...scope, isBranch: true };
    const loop = { ...scope, isBranch: true, isLoop: true };
    if (step.kind === 'each')
      return { ...loop, names: [...names, step.args.as], passed: new Map([...passed, [step.args.as, []]]) };
    if (step.kind !== 'use' || !step.fragment) return loop;
    const { fragment, args } = step;
    this.declare(Object.keys(fragment.vars).filter((name) => !args.vars?.[name]?.includes('${')));
    const sourcesOf = (value: string): string[] =>
      faultOf(() => parseTemplate(value)).length > 0
        ? []
        : variablesIn(value).flatMap((name) => passed.get(name) ?? [name]);
    const given = Object.entries(args.vars ?? {}).map(([name, value]) => [name, sourcesOf(value)] as const);
    return {
      ...scope,
      flow: fragment,
      names: [...names, ...Object.keys({ ...(!this.rowVariables && fragment.vars), ...args.vars })],
      passed: new Map([...passed, ...given]),
      chain: [...chain, fragment.file],
    };
  }
}
