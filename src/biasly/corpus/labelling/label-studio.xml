{% set guideline %}{% include "guideline.html" %}{% endset %}
<View>
  <Style>.context { color: #767c86 } .marked { margin: 0.5em 0; padding-left: 0.5em; border-left: 4px solid #bf8700; font-size: 1.3em }</Style>
  <Header size="6" value="{% filter striptags %}{% include 'warning.html' %}{% endfilter %}"/>
  <Collapse>
    <Panel value="Guideline: read this before your first task">
      <HyperText name="guideline" inline="true" value="{{ guideline | forceescape }}"/>
    </Panel>
  </Collapse>
  <Header value="Judge the marked sentence"/>
  <View className="context">
    <Text name="parent" value="$parent"/>
    <Text name="before" value="$before"/>
  </View>
  <View className="marked"><Text name="sentence" value="$sentence"/></View>
  <View className="context"><Text name="after" value="$after"/></View>
  <Header size="5" value="Score"/>
  <Choices name="score" toName="sentence" choice="single-radio" showInline="true" required="true">
    {% for name in scores %}
    <Choice value="{{ loop.index0 }} {{ name }}" alias="{{ loop.index0 }}" hotkey="{{ loop.index0 }}"/>
    {% endfor %}
  </Choices>
  <Header size="5" value="Confidence, from 0 for a guess to 10 for no doubt"/>
  <Number name="confidence" toName="sentence" min="0" max="10" step="1" required="true"/>
  <Header size="5" value="Kind, for a score of {{ first_biased_score }} or more"/>
  <Choices name="kinds" toName="sentence" choice="multiple" showInline="true">
    {% for kind, key in kinds.items() %}
    <Choice value="{{ kind | capitalize }}" alias="{{ kind }}" hotkey="{{ key }}"/>
    {% endfor %}
  </Choices>
</View>
