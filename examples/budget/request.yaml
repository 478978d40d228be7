title: Personal budget
description: |
  I keep my household's spending in a spreadsheet, and I notice overspending only after the
  month has ended. I want a small program on my own computer that records what comes in and goes
  out, and tells me where I stand against the limits I have set.
goals:
  - Record income and spending, each in a category
  - Set a monthly limit for each category, and be warned when it is passed
  - See a report for any month
  - Import my bank's CSV statements
users:
  - One person, at ease with a command line
out_of_scope:
  - Connecting to a bank
  - Several currencies
constraints:
  - Works offline on Windows, macOS and Linux
  - The data never leaves the computer
budget: 15 person-days
deadline: 6 weeks
glossary:
  Transaction: one dated movement of money, in or out.
  Category: a named group of transactions, such as groceries.
