# Makes a ledger, and totals it by account.
[range(30000) | {id: ., account: "a\(. * 7919 % 613)", amount: (. * 31 % 1000), tags: [range(. % 4) | "t\(.)"]}]
| tojson | fromjson
| group_by(.account)
| map({key: .[0].account, value: (map(.amount) | add)})
| from_entries | [length, add]
