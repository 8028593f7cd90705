{{- /* JSON, since Helm edits plain output: it splits on "---" and deletes "<no value>". */ -}}
{{ toJson .Values.manifest }}
