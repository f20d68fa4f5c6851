// Just enough XML for files in which each record is one element's attributes.
type Attributes = Record<string, string | number>;

const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export const escaped = (text: string): string =>
  text.replaceAll(/[&<>"]/g, (mark) => `&${Object.keys(entities).find((name) => entities[name] === mark)};`);

export const unescaped = (text: string): string =>
  text.replaceAll(/&(#?\w+);/g, (_all, name: string) =>
    name.startsWith('#') ? String.fromCodePoint(Number(name.replace('#', '0'))) : (entities[name] ?? ''),
  );

export function element(name: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes).map(([key, value]) => `${key}="${escaped(`${value}`)}"`);
  return `<${name} ${pairs.join(' ')}/>`;
}

export function elementsOf(xml: string, name: string): Record<string, string | undefined>[] {
  return Array.from(xml.matchAll(new RegExp(`<${name}\\s[^>]*>`, 'g')), ([tag]) =>
    Object.fromEntries(Array.from(tag.matchAll(/(\w+)="([^"]*)"/g), ([, key, value = '']) => [key, unescaped(value)])),
  );
}
