// The seed of a one-time code (RFC 6238), in the forms in which sites hand it out.
import type { TOTP } from 'otpauth';
import { usageError } from '../base/errors.ts';

/** The shortest seed that sites use has 80 bits. */
const leastBytes = 10;

/** `seed` is the value of the secret `name`: base32, or an otpauth address. No message quotes any of it. */
export async function readSeed(name: string, seed: string): Promise<TOTP> {
  const otp = await import('otpauth');
  try {
    const maker = /^\s*otpauth:/i.test(seed)
      ? otp.URI.parse(seed.trim())
      : new otp.TOTP({ secret: seed.replaceAll(/[\s-]/g, '') });
    if (maker instanceof otp.TOTP && maker.secret.bytes.length >= leastBytes && maker.digits >= 6) return maker;
  } catch {
    // The library's message names a character of the seed.
  }
  throw usageError(
    `The secret ${name} is not a seed for one-time codes. Give the key of 16 or more letters and digits that the site shows beside its QR code, or the otpauth://totp/ address in that code.`,
  );
}
