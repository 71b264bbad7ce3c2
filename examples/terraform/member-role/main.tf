# The role that ingress-warden assumes in another account. One serves every cluster and region there, and outlives them.

terraform {
  required_version = ">= 1.5"
  required_providers {
    aws = {
      source  = "registry.terraform.io/hashicorp/aws"
      version = ">= 6.0"
    }
  }
}

variable "name" {
  description = "The role's name."
  type        = string
  default     = "ingress-warden-member"
}

variable "warden_role_arn" {
  description = "The RoleArn that the warden's stack prints."
  type        = string
}

variable "external_id" {
  description = "What the role asks for when it is assumed."
  type        = string
  default     = null
}

variable "permissions_boundary" {
  description = "The ARN of the role's permissions boundary."
  type        = string
  default     = null
}

data "aws_partition" "current" {}

locals {
  partition = data.aws_partition.current.partition
}

resource "aws_iam_role" "member" {
  name                 = var.name
  permissions_boundary = var.permissions_boundary
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [merge(
      { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = var.warden_role_arn } },
      var.external_id == null ? {} : { Condition = { StringEquals = { "sts:ExternalId" = var.external_id } } }
    )]
  })
}

resource "aws_iam_role_policy" "member" {
  name   = "ingress-warden"
  role   = aws_iam_role.member.id
  policy = local.policy_json
}

output "arn" {
  description = "Add it to the warden's assumableRoles, and pass it to each cluster as member_role_arn."
  value       = aws_iam_role.member.arn
  depends_on  = [aws_iam_role_policy.member]
}
