; EmbryoGUI-Setup.exe. build_installer.py defines VERSION, FILES, KILOBYTES, REMOVALS and OUT.
; All goes to the user's own folders and registry, so no administrator is needed.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\EmbryoGUI"
!define FILE_KIND "EmbryoGUI.Project"
!define UNINSTALLER "Uninstall EmbryoGUI.exe"
!define SHORTCUT "$SMPROGRAMS\EmbryoGUI.lnk"
!define ICON "$INSTDIR\program\embryogui.ico"
!define WINDOW "$INSTDIR\program\pythonw.exe"
; -I keeps out the settings and packages of any other Python on the computer.
!define PYTHON '"$INSTDIR\program\python.exe" -I'
!define START "-I -m embryogui"
; Exit codes, beside NSIS's own: 1 where the user cancels, and 2 for any other failure.
!define IS_RUNNING 3
!define DOES_NOT_START 4

Name "EmbryoGUI ${VERSION}"
OutFile "${OUT}"
BrandingText " "
InstallDir "$LOCALAPPDATA\Programs\EmbryoGUI"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName EmbryoGUI
VIAddVersionKey FileDescription "EmbryoGUI Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON "${FILES}/program/embryogui.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "EmbryoGUI will be installed for you alone, in this folder. \
    It replaces any other version, and leaves your projects as they are."
!define MUI_FINISHPAGE_TEXT "EmbryoGUI is in the Start menu, and a double-click opens a project."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_UNCONFIRMPAGE_TEXT_TOP "EmbryoGUI will be removed. Your projects, their backups and your reports stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody open a running program's file to write.
!macro WaitUntilClosed PROGRAM
    ${DoWhile} ${FileExists} "${PROGRAM}"
        ClearErrors
        FileOpen $0 "${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "EmbryoGUI is running. Close its windows, and then press Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel ${IS_RUNNING}
            Abort "EmbryoGUI is running, so nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

!macro RequireClosed FOLDER
    !insertmacro WaitUntilClosed "${FOLDER}\program\pythonw.exe"
    !insertmacro WaitUntilClosed "${FOLDER}\program\python.exe"
!macroend

; A version's own uninstaller knows which files are its. With _? it runs in place, so it can be waited for.
!macro RemoveVersionIn FOLDER
    ${If} ${FileExists} "${FOLDER}\${UNINSTALLER}"
        DetailPrint "Removing the earlier version"
        StrCpy $0 "not started"
        SetDetailsPrint listonly
        ExecWait '"${FOLDER}\${UNINSTALLER}" /S _?=${FOLDER}' $0
        SetDetailsPrint both
        ${If} $0 != 0
            Abort "The earlier version, in ${FOLDER}, could not be removed."
        ${EndIf}
        Delete "${FOLDER}\${UNINSTALLER}"
        RMDir "${FOLDER}"
    ${EndIf}
!macroend

!macro AnnounceFileKinds
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_ICONSTOP "EmbryoGUI needs Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Function OpenWindow
    Exec '"${WINDOW}" ${START}'
FunctionEnd

; The uninstaller is the last thing in the archive, so writing it unpacks all the rest to a temporary file.
; An interruption or a full disk must then leave the earlier version whole, and no half of an uninstaller.
Function Unpack
    DetailPrint "Unpacking. This may take a minute."
    InitPluginsDir
    ClearErrors
    WriteUninstaller "$PLUGINSDIR\${UNINSTALLER}"
    ${If} ${Errors}
        Abort "EmbryoGUI could not be unpacked in $TEMP, so nothing was changed."
    ${EndIf}
FunctionEnd

Function Register
    ; The shortcut takes this as its working folder, which is where the file dialogs begin.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "${SHORTCUT}" "${WINDOW}" "${START}" "${ICON}"

    WriteRegStr HKCU "Software\Classes\.embryo" "" "${FILE_KIND}"
    WriteRegStr HKCU "Software\Classes\${FILE_KIND}" "" "EmbryoGUI project"
    WriteRegStr HKCU "Software\Classes\${FILE_KIND}\DefaultIcon" "" "${ICON}"
    WriteRegStr HKCU "Software\Classes\${FILE_KIND}\shell\open" FriendlyAppName EmbryoGUI
    WriteRegStr HKCU "Software\Classes\${FILE_KIND}\shell\open\command" "" '"${WINDOW}" ${START} "%1"'
    !insertmacro AnnounceFileKinds

    WriteRegStr HKCU "${ENTRY}" DisplayName EmbryoGUI
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "${ICON}"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
FunctionEnd

; numba's code suits one processor, so it cannot be compiled when the installer is built.
Function Prepare
    DetailPrint "Preparing EmbryoGUI for this computer. This takes a few minutes."
    SetDetailsPrint listonly
    nsExec::ExecToLog '${PYTHON} -m compileall -qq -j 0 "$INSTDIR\program\Lib"'
    Pop $0
    nsExec::ExecToLog '${PYTHON} -m embryogui prepare'
    Pop $0
    SetDetailsPrint both
    ${If} $0 != 0
        SetDetailsView show
        SetErrorLevel ${DOES_NOT_START}
        Abort "EmbryoGUI was copied, but does not start on this computer. The lines above say why."
    ${EndIf}
FunctionEnd

Section
    ReadRegStr $1 HKCU "${ENTRY}" InstallLocation
    ${If} $1 == ""
        StrCpy $1 "$INSTDIR"
    ${EndIf}
    !insertmacro RequireClosed "$1"
    !insertmacro RequireClosed "$INSTDIR"

    ; Find out that the folder is not the user's to write in before anything is removed.
    CreateDirectory "$INSTDIR"
    ClearErrors
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        Abort "You may not write in $INSTDIR. Start again, and choose a folder of your own."
    ${EndIf}
    Delete "$0"

    Call Unpack
    !insertmacro RemoveVersionIn "$1"
    !insertmacro RemoveVersionIn "$INSTDIR"
    SetOutPath "$INSTDIR"
    ; First, so that an interrupted installation can be removed too.
    CopyFiles /SILENT "$PLUGINSDIR\${UNINSTALLER}" "$INSTDIR"
    ${IfNot} ${FileExists} "$INSTDIR\${UNINSTALLER}"
        Abort "Nothing could be written in $INSTDIR."
    ${EndIf}
    File /r "${FILES}/*"
    Call Register
    Call Prepare
SectionEnd

; Only what Python and numba leave beside the program's own files.
!macro RemoveCompiled FOLDER
    Delete "${FOLDER}\__pycache__\*.pyc"
    Delete "${FOLDER}\__pycache__\*.nbi"
    Delete "${FOLDER}\__pycache__\*.nbc"
    RMDir "${FOLDER}\__pycache__"
!macroend

Section Uninstall
    !insertmacro RequireClosed "$INSTDIR"
    ; Each file goes by name, and a folder only once it is empty, since a user may have saved a project in any.
    !include /CHARSET=UTF8 "${REMOVALS}"
    Delete "${SHORTCUT}"
    ReadRegStr $0 HKCU "Software\Classes\.embryo" ""
    ${If} $0 == "${FILE_KIND}"
        DeleteRegKey HKCU "Software\Classes\.embryo"
    ${EndIf}
    DeleteRegKey HKCU "Software\Classes\${FILE_KIND}"
    DeleteRegKey HKCU "${ENTRY}"
    !insertmacro AnnounceFileKinds
    Delete "$INSTDIR\${UNINSTALLER}"
    RMDir "$INSTDIR"
SectionEnd
