# Grants one EKS cluster to ingress-warden, and puts its parameter. See docs/deploy.md.

terraform {
  required_version = ">= 1.5"
  required_providers {
    # `aws` is the cluster's account and region, and `aws.warden` the warden's.
    aws = {
      source                = "registry.terraform.io/hashicorp/aws"
      version               = ">= 6.0"
      configuration_aliases = [aws.warden]
    }
    kubernetes = {
      source  = "registry.terraform.io/hashicorp/kubernetes"
      version = ">= 2.30"
    }
  }
}

data "aws_partition" "cluster" {}

data "aws_region" "cluster" {}

locals {
  # `npm run generate` writes it, from the same source as rbac/ and the construct's policies.
  generated = jsondecode(file("${path.module}/generated.json"))
  form      = var.read_only ? "observe" : "enforce"
  is_member = var.member_role_name != null

  healing_objects = flatten([
    for id in var.heal : jsondecode(replace(
      replace(jsonencode(local.generated.healingRole[local.form]), "DEPLOYMENT_NAMESPACE", split("/", id)[0]),
      "DEPLOYMENT_NAME", split("/", id)[1]
    ))
  ])

  which_cluster = {
    name       = var.cluster_name
    region     = data.aws_region.cluster.region
    roleArn    = one(aws_iam_role.member[*].arn)
    externalId = local.is_member ? var.external_id : null
  }
}

resource "aws_iam_role" "member" {
  count = local.is_member ? 1 : 0
  name  = var.member_role_name
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [merge(
      { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = var.warden_role_arn } },
      var.external_id == null ? {} : { Condition = { StringEquals = { "sts:ExternalId" = var.external_id } } }
    )]
  })
}

resource "aws_iam_role_policy" "member" {
  count = local.is_member ? 1 : 0
  name  = "ingress-warden"
  role  = aws_iam_role.member[0].id
  policy = replace(
    replace(jsonencode(local.generated.memberPolicy[local.form]), "CLUSTER_NAME", var.cluster_name),
    "arn:aws:", "arn:${data.aws_partition.cluster.partition}:"
  )
}

resource "aws_eks_access_entry" "warden" {
  cluster_name      = var.cluster_name
  principal_arn     = local.is_member ? aws_iam_role.member[0].arn : var.warden_role_arn
  kubernetes_groups = ["ingress-warden"]
}

resource "kubernetes_manifest" "grant" {
  for_each = {
    for object in concat(local.generated.grant[local.form], local.healing_objects) :
    "${object.kind} ${try(object.metadata.namespace, "")}/${object.metadata.name}" => jsonencode(object)
  }
  manifest = jsondecode(each.value)
}

resource "aws_ssm_parameter" "cluster" {
  provider       = aws.warden
  name           = "${var.parameter_prefix}/clusters/${var.cluster_name}"
  type           = "String"
  insecure_value = jsonencode(merge(var.settings, { for key, value in local.which_cluster : key => value if value != null }))

  # The warden would report a cluster that it may not read yet, or any more.
  depends_on = [aws_eks_access_entry.warden, aws_iam_role_policy.member, kubernetes_manifest.grant]
}

output "member_role_arn" {
  description = "Add it to the warden's assumableRoles."
  value       = one(aws_iam_role.member[*].arn)
}
