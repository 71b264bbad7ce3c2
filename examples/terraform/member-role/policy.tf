# The member role's policy, and the inputs that decide its size.

variable "cluster_names" {
  description = "The clusters whose Classic load balancers' security groups may be deleted. IAM cannot match these by a pattern."
  type        = list(string)
  default     = []
}

variable "read_only" {
  description = "Leave out every permission to delete or revoke."
  type        = bool
  default     = false
}

locals {
  # `npm run generate` writes it, from the same source as the construct's policies.
  policy     = jsondecode(file("${path.module}/policies.json"))[var.read_only ? "observe" : "enforce"]
  statements = [for statement in local.policy.Statement : jsonencode(statement)]
  expanded = flatten([
    for text in local.statements :
    strcontains(text, "CLUSTER_NAME") ? [for name in var.cluster_names : replace(text, "CLUSTER_NAME", name)] : [text]
  ])
  policy_json = replace(
    jsonencode({ Version = local.policy.Version, Statement = [for text in local.expanded : jsondecode(text)] }),
    "arn:aws:", "arn:${local.partition}:"
  )
}

output "policy_length" {
  description = "The characters of the role's inline policy. IAM allows 10240, and each cluster name takes about 250."
  value       = length(local.policy_json)

  # IAM itself would refuse the policy only at apply.
  precondition {
    condition     = length(local.policy_json) <= 10240
    error_message = "With ${length(var.cluster_names)} cluster_names, the role's policy has ${length(local.policy_json)} characters, and IAM allows 10240. List only the clusters that have Classic load balancers or node groups that EKS did not make, or divide the clusters between two member roles."
  }
}
