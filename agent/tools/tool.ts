// Our own functions, which a model gets beside or in place of its vendor's computer tool.
import { z } from 'zod';
import { DeskhandError, explainIssues } from '../../base/errors.ts';
import type { Action } from '../../protocol/actions.ts';
import type { BrowserReport } from '../../protocol/browser.ts';
import type { Computer, Picture } from '../../protocol/computer.ts';
import type { SentAction } from '../../protocol/relayed.ts';
import type { Feedback, ToolSpec } from '../provider.ts';
import type { Space } from '../space.ts';
import type { Supervision } from '../supervision.ts';

export type ToolContext = {
  /** For queries. Input goes through `act`. */
  computer: Computer;
  space: Space;
  people: Supervision;
  signal: AbortSignal;
  /** That of the screen which the model last saw. */
  epoch: number | undefined;
  /** The name of the function that the turn calls after this one, if that is what comes next. */
  next?: string;
  /** Sends one action, in screen pixels, as the model's own. It waits out a pause, and fails once a person has stepped in. */
  act(action: Action): Promise<SentAction>;
};

/** The model is told `error` if there is one, and else `text`. Pictures are already scaled. */
export type ToolResult = {
  error?: string;
  code?: string;
  text?: string;
  pictures?: Picture[];
  browser?: BrowserReport;
};

export type Tool = {
  spec: ToolSpec;
  /** What the call does, in plain words for the timeline. */
  describe?(input: unknown): string;
  /** The texts that the call may type. */
  mayType?(input: unknown): string[];
  /** A `DeskhandError` that it throws fails the call, and the run goes on. */
  run(input: unknown, context: ToolContext): Promise<ToolResult>;
  /** What the model is to be told after each turn, whichever tools it called. */
  news?: (computer: Computer) => Promise<Pick<Feedback, 'notes' | 'url'>>;
  /** Ends whatever the tool started. It is called however the run ends. */
  close?(): Promise<void>;
};

type Definition<Takes extends z.ZodObject> = Pick<ToolSpec, 'name' | 'description' | 'native' | 'browserMember'> & {
  takes: Takes;
  describe?(input: z.output<Takes>): string;
  mayType?(input: z.output<Takes>): string[];
  run(input: z.output<Takes>, context: ToolContext): Promise<ToolResult>;
  close?: () => Promise<void>;
};

/** Models write null for a field that they leave out. */
export function withoutNulls(input: unknown): unknown {
  if (typeof input !== 'object' || input === null) return input ?? {};
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

export function specOf({
  name,
  description,
  takes,
}: Pick<Definition<z.ZodObject>, 'name' | 'description' | 'takes'>): ToolSpec {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(takes, { io: 'input' });
  return { name, description, parameters: { ...schema, additionalProperties: false } };
}

export function defineTool<Takes extends z.ZodObject>(definition: Definition<Takes>): Tool {
  const { name, native, browserMember, takes, close } = definition;
  return {
    spec: {
      ...specOf(definition),
      ...(native && { native }),
      ...(browserMember && { browserMember }),
    },
    describe:
      definition.describe &&
      ((input) => {
        const { data } = takes.safeParse(withoutNulls(input));
        return (data && definition.describe?.(data)) ?? `call ${name}`;
      }),
    mayType(input) {
      const { data } = takes.safeParse(withoutNulls(input));
      return (data && definition.mayType?.(data)) ?? [];
    },
    async run(input, context) {
      const { data, error } = takes.safeParse(withoutNulls(input));
      if (error) throw new DeskhandError('bad_request', `Invalid input for ${name}: ${explainIssues(error)}.`);
      return definition.run(data, context);
    },
    close,
  };
}
