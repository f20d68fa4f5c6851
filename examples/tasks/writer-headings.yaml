version: 1
name: Give a handbook headings and export it
files: { ~/.task/start.txt: ./_start/writer-headings.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/handbook.odt], window: handbook.odt }
steps:
  - agent: >-
      In ~/work/handbook.odt, which is open, give the lines Receiving, Storage and Dispatch the paragraph style
      Heading 1, and the lines Cold goods and Dry goods the style Heading 2. Change nothing else. Save the file, and
      then export it as ~/work/handbook.pdf.
  - expect:
      command:
        - ~/.task/check
        - Just the three chapters are Heading 1
        - |
          found = [block.content for block in work.blocks('handbook.odt') if block.style == 'Heading 1']
          same(found, ['Receiving', 'Storage', 'Dispatch'], 'Heading 1')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Just the two sections are Heading 2, and the text is as it was
        - |
          found = [block.content for block in work.blocks('handbook.odt') if block.style == 'Heading 2']
          same(found, ['Cold goods', 'Dry goods'], 'Heading 2')
          intact('handbook.odt')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The PDF was made once the headings were there
        - |
          pdf = work.read('handbook.pdf', Path.read_bytes)
          same(pdf[:5], b'%PDF-', 'its start')
          bookmarks = re.findall(rb'/Title ?[<(].*\s*/Dest', pdf)
          same(min(len(bookmarks), 5), 5, 'the number of headings in its outline')
      timeoutMs: 3000
