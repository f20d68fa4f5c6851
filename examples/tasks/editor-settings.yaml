version: 1
name: Back up a settings file and edit it
files: { ~/.task/start.txt: ./_start/editor-settings.txt }
before:
  - use: _prepare.yaml
  - open: [mousepad, ~/work/shop.ini]
steps:
  - agent: >-
      The file ~/work/shop.ini is open. Keep a copy of it, as it is now, as ~/work/shop.ini.bak. Then, in the
      production section of shop.ini only, set timeout to 90 and delete the debug line. Change nothing else, and save
      the file.
  - expect:
      command:
        - ~/.task/check
        - The copy has the old settings
        - |
          intact('shop.ini.bak', 'shop.ini')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Only the production timeout is 90
        - |
          seen = re.findall(r'timeout *= *(\S*)', '\n'.join(work.lines('shop.ini')))
          same(seen, ['30', '90', '30'], 'the list of timeouts')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The debug line is gone, and the rest is as it was
        - |
          old, new = ([line.replace(' ', '') for line in each.lines('shop.ini') if line] for each in (start, work))
          same(new, [*old[:7], 'timeout=90', old[8], *old[10:]], 'shop.ini')
      timeoutMs: 3000
