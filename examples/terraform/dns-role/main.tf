# The role with which ingress-warden reads Route 53 and CloudFront in an account that holds other accounts' DNS.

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
  default     = "ingress-warden-dns"
}

variable "warden_role_arn" {
  description = "The RoleArn that the warden's stack prints."
  type        = string
}

variable "external_id" {
  description = "What the role asks for when it is assumed. The warden sends the externalId of the cluster that it reads for."
  type        = string
  default     = null
}

variable "permissions_boundary" {
  description = "The ARN of the role's permissions boundary."
  type        = string
  default     = null
}

resource "aws_iam_role" "dns" {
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

resource "aws_iam_role_policy" "dns" {
  name = "ingress-warden"
  role = aws_iam_role.dns.id
  # `npm run generate` writes the file, from the same source as the construct's policy.
  policy = file("${path.module}/policy.json")
}

output "arn" {
  description = "Add it to the warden's assumableRoles, and to each cluster's cleanup.dnsRoles."
  value       = aws_iam_role.dns.arn
  depends_on  = [aws_iam_role_policy.dns]
}
