import { Document, visit } from 'yaml';

/** A value on one line, as people write it in a flow. */
export function inline(value: unknown): string {
  // Within a list it gets the quotes that it would need anywhere.
  const document = new Document([value], { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      if (/[\p{C}\p{Zl}\p{Zp}]|^\s|\s$/u.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  const style = { collectionStyle: 'flow', lineWidth: 0, doubleQuotedAsJSON: true, singleQuote: false } as const;
  return document
    .toString({ ...style, flowCollectionPadding: !Array.isArray(value) })
    .trim()
    .slice(1, -1)
    .trim();
}
