param name string
param location string
param tags object
param principalId string

@secure()
param values object

@description('The app settings that have a new value in `values`. Other secrets in the vault are left alone.')
param namesToWrite string[]

@description('The app settings that the app reads from the vault.')
param namesToRead string[]

var keyVaultSecretsUser = '4633458b-17de-408a-b874-0445c86b69e6'

// Key Vault allows no underscore in a name.
func secretName(setting string) string => replace(setting, '_', '-')

resource vault 'Microsoft.KeyVault/vaults@2026-02-01' = {
  name: name
  location: location
  tags: tags
  properties: {
    tenantId: subscription().tenantId
    sku: { family: 'A', name: 'standard' }
    enableRbacAuthorization: true
  }

  resource secrets 'secrets' = [
    for setting in namesToWrite: {
      name: secretName(setting)
      properties: { value: values[setting] }
    }
  ]
}

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: vault
  name: guid(vault.id, principalId, keyVaultSecretsUser)
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', keyVaultSecretsUser)
  }
}

output name string = vault.name

@description('App settings that point at the latest version of each secret.')
output references object = toObject(
  namesToRead,
  setting => setting,
  setting => '@Microsoft.KeyVault(VaultName=${vault.name};SecretName=${secretName(setting)})'
)
