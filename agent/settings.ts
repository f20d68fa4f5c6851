// The choices of which model drives, and how. `run`, `test`, `serve` and the library all take them.

export type ProviderName = 'anthropic' | 'openai' | 'gemini';

export const cloudNames = ['bedrock', 'vertex', 'foundry', 'azure'] as const;
export type CloudName = (typeof cloudNames)[number];

export type ModelOptions = {
  /** By default, that of the provider whose key is set. */
  model?: string;
  /** The cloud through which the model is reached. `model` can then also be `DEPLOYMENT=MODEL`. */
  via?: CloudName;
  /** A chat-completions server, such as http://localhost:11434/v1, that runs `model`. */
  baseUrl?: string;
  /** How that server's model points: in pixels of its screenshot, or on a 1000 by 1000 grid. */
  coordinates?: 'pixels' | 'grid';
  /** How hard the model thinks, in its vendor's words, such as `low` or `high`. */
  effort?: string;
};

export const routes = ['computer', 'code', 'browser', 'playwright'] as const;

export type ToolOptions = {
  /** Offer no tools that read the accessibility tree, open apps or wait for text. */
  pixelsOnly?: boolean;
  /**
   * With `code`, the model writes Python in place of calling its vendor's computer tool. `browser` adds tools for web
   * pages, and `playwright` one that runs the model's Playwright code.
   */
  route?: (typeof routes)[number];
  /** On the browser route, let the model run JavaScript in a page. */
  javascript?: boolean;
  /** Offer commands and file edits, as the apps' user. */
  shell?: boolean;
  /** Allow `shell` and the code and playwright routes on a desktop that is not in a container. */
  unsandboxed?: boolean;
};

export type AgentSettings = ModelOptions &
  ToolOptions & {
    /** With false, the vendor is asked to keep nothing, and each request carries the whole history. */
    store?: boolean;
  };

/** Takes the choices out of a larger set of flags. */
export function agentSettingsOf({ model, via, baseUrl, coordinates, effort, ...more }: AgentSettings): AgentSettings {
  const { pixelsOnly, route, javascript, shell, unsandboxed, store } = more;
  return { model, via, baseUrl, coordinates, effort, pixelsOnly, route, javascript, shell, unsandboxed, store };
}
