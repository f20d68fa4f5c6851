import type { ZodError } from 'zod';

/** A failure that a person or a model can act on: a stable `code`, and a message with the cause and the fix. */
export class DeskhandError extends Error {
  override readonly name = 'DeskhandError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export type ErrorInfo = { code: string; message: string };

/** Bad usage, file or configuration. The command line turns it into exit code 2. */
export function usageError(message: string, cause?: unknown): DeskhandError {
  return new DeskhandError('usage', message, { cause });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of one of our errors or of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorInfo(error: unknown): ErrorInfo {
  return { code: error instanceof DeskhandError ? error.code : 'internal', message: messageOf(error) };
}

/** The message with which the attempt fails, if it does. */
export function faultOf(attempt: () => unknown): string[] {
  try {
    attempt();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

/** A schema's complaints on one line, each with the field that it is about. */
export function explainIssues(error: ZodError): string {
  return error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message))
    .join('; ')
    .slice(0, 1000);
}
