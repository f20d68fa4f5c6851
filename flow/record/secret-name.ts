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
