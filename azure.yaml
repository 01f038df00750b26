name: judgeproof
# Older versions of azd misread .funcignore, or delete resource groups that they did not create.
requiredVersions:
  azd: ">= 1.24.1"
services:
  api:
    project: .
    language: ts
    host: function
    remoteBuild: true
hooks:
  postprovision:
    posix:
      shell: sh
      run: >-
        az deployment sub create --output none --name "$AZURE_ENV_NAME-foundry" --template-file infra/foundry-role.bicep
        --subscription "$AZURE_SUBSCRIPTION_ID" --location "$AZURE_LOCATION"
        --parameters "foundryResourceId=$FOUNDRY_RESOURCE_ID" "principalId=$JUDGEPROOF_PRINCIPAL_ID"
    windows:
      shell: pwsh
      run: >-
        az deployment sub create --output none --name "$env:AZURE_ENV_NAME-foundry" --template-file infra/foundry-role.bicep
        --subscription $env:AZURE_SUBSCRIPTION_ID --location $env:AZURE_LOCATION
        --parameters "foundryResourceId=$env:FOUNDRY_RESOURCE_ID" "principalId=$env:JUDGEPROOF_PRINCIPAL_ID"
