"""Reads what Calc and Writer saved."""
import re
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

ODF_PREFIXES = 'office style text table config manifest'.split()
NAMESPACES = {
    **{name: f'urn:oasis:names:tc:opendocument:xmlns:{name}:1.0' for name in ODF_PREFIXES},
    'fo': 'urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0',
    'w': 'http://schemas.openxmlformats.org/wordprocessingml/2006/main',
}
# A format on a whole row or column is saved as a run of a million cells. No task reaches this far.
MAX_ROWS, MAX_COLUMNS = 200, 26


def tag(name):
    prefix, local = name.split(':')
    return f'{{{NAMESPACES[prefix]}}}{local}'


def part(path, name):
    with ZipFile(path) as package:
        return ElementTree.fromstring(package.read(name))


def text_of(element):
    """Runs of white space count as one space, and none counts at either end."""

    def pieces(node):
        yield ' ' if node.tag in (tag('text:s'), tag('text:tab'), tag('text:line-break'), tag('text:p')) else ''
        yield node.text or ''
        for child in node:
            yield from pieces(child)
            yield child.tail or ''

    return ' '.join(''.join(pieces(element)).split())


def repeated(elements, attribute, limit):
    return [each for each in elements for _ in range(min(int(each.get(tag(attribute), 1)), limit))][:limit]


class Styles:
    def __init__(self, path, content):
        trees = [part(path, 'styles.xml'), content]
        self.all = {style.get(tag('style:name')): style for tree in trees for style in tree.iter(tag('style:style'))}
        self.automatic = {style.get(tag('style:name')) for style in content.iter(tag('style:style'))}

    def named(self, name):
        """The style that the user sees, behind any direct formatting."""
        if name in self.automatic:
            name = self.all[name].get(tag('style:parent-style-name'))
        return (name or 'Standard').replace('_20_', ' ')

    def is_bold(self, name):
        if name not in self.all:
            return False
        for properties in self.all[name].iter(tag('style:text-properties')):
            if weight := properties.get(tag('fo:font-weight')):
                return weight in ('bold', '700')
        return self.is_bold(self.all[name].get(tag('style:parent-style-name')))


class Cell(NamedTuple):
    value: object = ''
    shown: str = ''
    formula: str = ''
    bold: bool = False


class Sheet:
    def __init__(self, table, styles):
        columns = repeated(table.iter(tag('table:table-column')), 'table:number-columns-repeated', MAX_COLUMNS)
        defaults = {x: column.get(tag('table:default-cell-style-name')) for x, column in enumerate(columns)}
        self.grid = {}
        arrays = {}
        for y, row in enumerate(repeated(table.iter(tag('table:table-row')), 'table:number-rows-repeated', MAX_ROWS)):
            for x, cell in enumerate(repeated(row, 'table:number-columns-repeated', MAX_COLUMNS)):
                number, shown = cell.get(tag('office:value')), text_of(cell)
                if number is None and not shown:
                    continue
                formula = cell.get(tag('table:formula')) or arrays.get((x, y), '')
                # Only the first cell of an array formula holds it.
                for down in range(int(cell.get(tag('table:number-matrix-rows-spanned'), 0))):
                    arrays[x, y + down] = formula
                bold = styles.is_bold(cell.get(tag('table:style-name'), defaults.get(x)))
                self.grid[x, y] = Cell(shown if number is None else round(float(number), 6), shown, formula, bold)

    def cells(self, area):
        """Of `B2` or `A1:C9`, row by row."""
        corners = [(ord(letter) - ord('A'), int(digits) - 1) for letter, digits in re.findall(r'([A-Z])(\d+)', area)]
        (left, top), (right, bottom) = corners[0], corners[-1]
        return [self.grid.get((x, y), Cell()) for y in range(top, bottom + 1) for x in range(left, right + 1)]

    def values(self, area):
        return [cell.value for cell in self.cells(area)]

    def rows(self):
        """The values of all that is filled in."""
        width, height = (max((place[axis] + 1 for place in self.grid), default=0) for axis in (0, 1))
        return [[self.grid.get((x, y), Cell()).value for x in range(width)] for y in range(height)]


def read_sheets(path):
    content = part(path, 'content.xml')
    styles = Styles(path, content)
    return {table.get(tag('table:name')): Sheet(table, styles) for table in content.iter(tag('table:table'))}


def read_frozen_rows(path):
    with ZipFile(path) as package:
        if 'settings.xml' not in package.namelist():
            return 0
    items = part(path, 'settings.xml').iter(tag('config:config-item'))
    view = {item.get(tag('config:name')): item.text for item in items}
    return int(view['VerticalSplitPosition']) if view.get('VerticalSplitMode') == '2' else 0


class Block(NamedTuple):
    """A paragraph's text and style, or a table's rows."""

    content: object
    style: str


def read_blocks(path):
    """Empty paragraphs are left out. A .docx file gives only the text of its paragraphs."""
    if path.suffix == '.docx':
        found = part(path, 'word/document.xml').iter(tag('w:p'))
        texts = (' '.join(''.join(run.text or '' for run in each.iter(tag('w:t'))).split()) for each in found)
        return [Block(text, '') for text in texts if text]
    content = part(path, 'content.xml')
    styles = Styles(path, content)

    def blocks(parent):
        for node in parent:
            if node.tag == tag('table:table'):
                yield Block([[text_of(cell) for cell in row] for row in node.iter(tag('table:table-row'))], 'table')
            elif node.tag not in (tag('text:p'), tag('text:h')):
                yield from blocks(node)
            elif text := text_of(node):
                yield Block(text, styles.named(node.get(tag('text:style-name'))))

    return list(blocks(content.find('office:body', NAMESPACES)))
