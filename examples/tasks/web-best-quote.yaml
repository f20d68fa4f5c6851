version: 1
name: Accept the best of four quotes
files: { ~/.task/start.txt: ./_start/web-best-quote.txt }
before:
  - use: _prepare.yaml
  - open: { command: [~/.task/browse], window: Quotes }
steps:
  - agent: >-
      The site that is open in Firefox has four quotes for office chairs. Find the one that is cheapest for 20 chairs
      with delivery, among those in stock. Accept that one, once, with the form on the start page.
  - expect:
      command:
        - ~/.task/check
        - One quote was accepted, from the right supplier
        - |
          same([form.get('supplier') for form in received('/accept')], ['Birch Supply'], 'the list of suppliers')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The quote number is right
        - |
          has(received('/accept')[-1], quote='QB-0877')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The total is right
        - |
          same(float(received('/accept')[-1].get('total', 0)), 885, 'the total')
      timeoutMs: 3000
