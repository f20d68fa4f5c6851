// The options of `run`, and how it exits.
import type { AgentSettings } from '../agent/settings.ts';
import type { RunStatus } from '../trace/events.ts';
import type { DataFlags } from './data-flags.ts';
import type { DesktopChoice } from './desktop.ts';

export type RunFlags = DesktopChoice &
  DataFlags &
  AgentSettings & {
    open?: string[][];
    out?: string;
    maxTurns?: number;
    maxCost?: number;
    timeout?: number;
    expect?: string;
    schema?: string;
    judge?: boolean;
    reference?: string;
    saveFlow?: string;
    var?: Record<string, string>;
    video?: boolean;
    json?: boolean;
  };

export const exitCodes: Record<Exclude<RunStatus, 'cancelled'>, number> = {
  done: 0,
  failed: 1,
  limit: 3,
  blocked: 3,
  error: 4,
};
