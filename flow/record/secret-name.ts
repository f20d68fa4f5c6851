/** The variable for a password field with this caption. */
export function secretName(caption = ''): string {
  const name = caption
    .normalize('NFKD')
    .toUpperCase()
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(/[^A-Z\d]+/g, '_')
    .replaceAll(/^[_\d]+|_+$/g, '');
  return name || 'PASSWORD';
}

/** Gives each password a name of its own, so that one site never gets another's. `owner` is what tells them apart. */
export class SecretNames {
  readonly #owners = new Map<string, string>();

  for(name: string, owner: string): string {
    for (let number = 1; ; number++) {
      const tried = number === 1 ? name : `${name}_${number}`;
      if ((this.#owners.get(tried) ?? owner) !== owner) continue;
      this.#owners.set(tried, owner);
      return tried;
    }
  }
}
