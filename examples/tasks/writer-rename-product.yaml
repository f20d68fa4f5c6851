version: 1
name: Rename a product in a leaflet
files: { ~/.task/start.txt: ./_start/writer-rename-product.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/leaflet.odt], window: leaflet.odt }
steps:
  - agent: >-
      The fan called Aero is now called Breeze. Change its name everywhere in ~/work/leaflet.odt, which is open, but
      leave other words that contain those letters, such as the product AeroMax. Also change the warranty from 12
      months to 24 months. Change nothing else, and save the file.
  - expect:
      command:
        - ~/.task/check
        - The name is changed, and longer words are not
        - |
          words = re.findall(r'(?i)\w*(?:aero|breeze)\w*', ' '.join(map(str, work.content('leaflet.odt'))))
          wanted = ['Breeze', 'Breeze', 'aerodynamic', 'AeroMax', 'Breeze', 'aerosol', 'Aerosol', 'Breeze']
          same(words, wanted, 'the list')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Only the warranty is 24 months
        - |
          seen = re.findall(r'\w+ \d+ months', str(work.content('leaflet.odt')))
          same(seen, ['every 12 months', 'lasts 24 months'], 'the list')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Both are changed, and nothing else is
        - |
          wanted = [re.sub(r'\bAero\b', 'Breeze', text).replace('lasts 12', 'lasts 24') for text in start.content('leaflet.odt')]
          same(work.content('leaflet.odt'), wanted, 'the text')
      timeoutMs: 3000
