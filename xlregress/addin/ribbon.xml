<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<customUI xmlns="http://schemas.microsoft.com/office/2009/07/customui">
  <ribbon>
    <tabs>
      <tab id="xlregress" label="xlregress">
        <group id="FitGroup" getLabel="XlrGetLabel">
          <button id="{id}" size="large" imageMso="{image}" getLabel="XlrGetLabel" getSupertip="XlrGetTip" onAction="XlrOnButton"/>
          <button id="Suggest" size="large" imageMso="WhatIfAnalysisMenu" getLabel="XlrGetLabel" getSupertip="XlrGetTip" onAction="XlrOnButton"/>
          <editBox id="FitOptions" sizeString="WWWWWWWWWWWWWWWWWWWW" getLabel="XlrGetLabel" getSupertip="XlrGetTip" onChange="XlrOnOptions"/>
        </group>
        <group id="GuideGroup" getLabel="XlrGetLabel">
          <button id="OpenSamples" size="large" imageMso="FileOpen" getLabel="XlrGetLabel" getSupertip="XlrGetTip" onAction="XlrOnButton"/>
          <button id="OpenHelp" size="large" imageMso="Help" getLabel="XlrGetLabel" getSupertip="XlrGetTip" onAction="XlrOnButton"/>
          <button id="SelfTest" size="large" imageMso="AcceptInvitation" getLabel="XlrGetLabel" getSupertip="XlrGetTip" onAction="XlrOnButton"/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
