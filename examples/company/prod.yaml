# yaml-language-server: $schema=../../schema/cluster.schema.json
roleArn: arn:aws:iam::444455556666:role/ingress-warden-member
externalId: example-corp
status:
  discover: true
heal:
  mode: enforce
cleanup:
  mode: observe # every deletion waits for an approval
  dnsRoles: [arn:aws:iam::222233334444:role/ingress-warden-dns]
