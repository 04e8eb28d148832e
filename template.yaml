AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Mindcairn, long-term memory for fleets of AI agents.

# `mindcairn dev` reads this file too: the table, queues, routes and triggers that it runs
# locally are the ones defined here.

Parameters:
  SearchEndpoint:
    Type: String
    Description: The https URL of an OpenSearch domain.

Globals:
  Function:
    Runtime: python3.13
    Handler: handler.handle
    MemorySize: 1024
    Timeout: 29
    Layers: [!Ref CoreLayer]
    Environment:
      Variables:
        MINDCAIRN_TABLE: !Ref Table
        MINDCAIRN_QUEUE_URL: !Ref JobQueue
        MINDCAIRN_SEARCH_URL: !Ref SearchEndpoint

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: dueShard, AttributeType: "N"}
        - {AttributeName: dueAt, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due # Sparse: only unfinished work is in it.
          KeySchema:
            - {AttributeName: dueShard, KeyType: HASH}
            - {AttributeName: dueAt, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
      StreamSpecification: {StreamViewType: KEYS_ONLY}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}

  JobQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 720 # Six times the worker's timeout.
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt JobDeadLetters.Arn
        maxReceiveCount: 5

  JobDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/core

  HttpApi:
    Type: AWS::Serverless::HttpApi

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/api
      Events:
        Everything:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi}

  McpFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/mcp
      Events:
        AnySpace:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Path: /mcp, Method: ANY}
        OneSpace:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Path: "/mcp/{space}", Method: ANY}

  IndexerFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/indexer
      Timeout: 120
      Events:
        Changes:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Table.StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 50
            MaximumRetryAttempts: 5 # After that the outbox item is maintenance's to find.
            BisectBatchOnFunctionError: true
            FunctionResponseTypes: [ReportBatchItemFailures]
            FilterCriteria:
              Filters: # New outbox items, and trails that have expired.
                - Pattern: '{"eventName": ["INSERT"], "dynamodb": {"Keys": {"sk": {"S": [{"prefix": "O#"}]}}}}'
                - Pattern: '{"eventName": ["REMOVE"], "dynamodb": {"Keys": {"sk": {"S": [{"prefix": "T#"}]}}}}'

  WorkerFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/worker
      Timeout: 120
      Events:
        Jobs:
          Type: SQS
          Properties:
            Queue: !GetAtt JobQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]

  MaintenanceFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/maintenance
      Timeout: 120
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
