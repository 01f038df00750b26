// Lets the app's identity call the models of an existing Foundry resource. azure.yaml deploys this apart from
// main.bicep, so that the app's own deployment touches no resource group but its own.
targetScope = 'subscription'

param foundryResourceId string
param principalId string

var foundryPath = split(foundryResourceId, '/')

module access 'foundry-access.bicep' = {
  scope: resourceGroup(foundryPath[2], foundryPath[4])
  params: { name: foundryPath[8], principalId: principalId }
}
