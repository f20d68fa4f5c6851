// Reads an error from Gemini. The API has one form for them, and Google's front end another.
import { z } from 'zod';
import { parseJson } from '../../../base/json.ts';
import type { VendorFailure } from '../failure.ts';

const words = z.string().nullish().catch(undefined);

// The front end has a number for the code.
export const geminiErrorSchema = z.object({
  code: words,
  message: words,
  details: z
    .array(z.looseObject({ retryDelay: words }))
    .nullish()
    .catch(undefined),
});

// The SDK does not export the classes of these errors.
const thrownSchema = z.object({
  status: z.number().min(300),
  headers: z.instanceof(Headers).optional().catch(undefined),
  body: z.string().catch(''),
});

type GeminiError = z.infer<typeof geminiErrorSchema>;

const unitMs: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** From `RetryInfo`, or else from words such as "Please retry in 1h2m3.5s". */
function delayMsOf({ details, message }: GeminiError): number | undefined {
  const given = details?.find(({ retryDelay }) => retryDelay)?.retryDelay ?? /retry in (\S+)/i.exec(message ?? '')?.[1];
  const parts = [...(given ?? '').matchAll(/(\d+(?:\.\d+)?)(ms|[hms])/g)];
  if (parts.length === 0) return undefined;
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (unitMs[unit] ?? 0), 0);
}

export function failureFrom(status: number, error: GeminiError = {}): VendorFailure {
  // The quota's name says so even when the delay is only that to the next minute.
  const isDaily = status === 429 && /per[ _]?day/i.test(JSON.stringify(error));
  return { status, code: error.code, message: error.message, delayMs: delayMsOf(error), isDaily };
}

function errorIn(body: string): GeminiError {
  const [first] = [parseJson(body)].flat();
  return z.object({ error: geminiErrorSchema }).safeParse(first).data?.error ?? { message: body };
}

/** Nothing, if no answer came. */
export function failureOf(error: unknown): VendorFailure | undefined {
  const thrown = thrownSchema.safeParse(error).data;
  if (!thrown) return undefined;
  const reported = errorIn(thrown.body);
  // The front end reports a wrong key as a 400.
  const isWrongKey =
    thrown.body.includes('API_KEY_INVALID') || /^API key (not valid|expired)/.test(reported.message ?? '');
  return { ...failureFrom(isWrongKey ? 401 : thrown.status, reported), headers: thrown.headers };
}
