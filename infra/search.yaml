AWSTemplateFormatVersion: "2010-09-09"
Description: Mindcairn's search index, a copy of the table that `mindcairn reindex` can rebuild.

Parameters:
  InstanceType: {Type: String}
  InstanceCount: {Type: Number}
  DiskGb: {Type: Number}

Conditions:
  IsOneNode: !Equals [!Ref InstanceCount, "1"]
  IsTwoNodes: !Equals [!Ref InstanceCount, "2"]

Resources:
  # It has no access policy, so only signed requests that IAM allows in this account get in.
  Domain:
    Type: AWS::OpenSearchService::Domain
    UpdatePolicy: {EnableVersionUpgrade: true}
    Properties:
      EngineVersion: OpenSearch_3.5 # The version that the tests run on.
      ClusterConfig:
        InstanceType: !Ref InstanceType
        InstanceCount: !Ref InstanceCount
        ZoneAwarenessEnabled: !If [IsOneNode, false, true]
        ZoneAwarenessConfig: !If
          - IsOneNode
          - !Ref AWS::NoValue
          - AvailabilityZoneCount: !If [IsTwoNodes, 2, 3]
      EBSOptions: {EBSEnabled: true, VolumeType: gp3, VolumeSize: !Ref DiskGb}
      EncryptionAtRestOptions: {Enabled: true}
      NodeToNodeEncryptionOptions: {Enabled: true}
      DomainEndpointOptions: {EnforceHTTPS: true, TLSSecurityPolicy: Policy-Min-TLS-1-2-2019-07}
      SoftwareUpdateOptions: {AutoSoftwareUpdateEnabled: true}

Outputs:
  Url: {Value: !Sub "https://${Domain.DomainEndpoint}"}
  Arn: {Value: !GetAtt Domain.Arn}
