import type sharp from 'sharp';

let loading: Promise<typeof sharp> | undefined;

/** The image library is a quarter of all that a desktop imports, and starting one needs no picture. */
export function loadSharp(): Promise<typeof sharp> {
  loading ??= import('sharp').then((module) => {
    module.default.cache(false); // Every image is used once, so the cache would only hold memory.
    return module.default;
  });
  return loading;
}
