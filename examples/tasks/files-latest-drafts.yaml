version: 1
name: Keep the latest drafts and publish them
files: { ~/.task/start.txt: ./_start/files-latest-drafts.txt }
before:
  - use: _prepare.yaml
  - open: [pcmanfm, ~/work/drafts]
steps:
  - agent: >-
      The folder ~/work/drafts, which is open, has numbered versions of three documents. Delete all but the highest
      version of each, and leave the file that has no version. Then copy the three latest versions into
      ~/work/published, and keep what is there already.
  - expect:
      command:
        - ~/.task/check
        - The old versions are gone, and the rest are left
        - |
          holds('drafts', ['catalogue-v10.txt', 'prices-v3.txt', 'terms-v12.txt', 'readme.txt'])
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The latest versions are published
        - |
          for name in ['catalogue-v10.txt', 'prices-v3.txt', 'terms-v12.txt']:
              intact(f'published/{name}', f'drafts/{name}')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Nothing else was added there or lost
        - |
          wanted = ['catalogue-v10.txt', 'contact.txt', 'prices-v3.txt', 'terms-v12.txt']
          same(work.names('published'), wanted, 'the list of published')
          intact('published/contact.txt')
      timeoutMs: 3000
