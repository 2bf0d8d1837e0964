<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0"><node class="android.widget.FrameLayout" bounds="[0,0][1080,2400]">
  <node class="android.widget.TextView" resource-id="app:id/heading" text="Café &amp; co" bounds="[40,80][640,160]"/>
  <node class="android.widget.ImageView" content-desc="Back" clickable="true" bounds="[960,80][1060,180]"/>
  <node class="androidx.recyclerview.widget.RecyclerView" bounds="[0,200][1080,2400]">
    <node class="android.widget.LinearLayout" bounds="[0,200][1080,400]">
      <node class="android.view.View" content-desc="Buy" clickable="true" bounds="[700,240][1200,360]"/>
    </node>
    <node class="android.widget.TextView" text="Scrolled away" bounds="[0,0][0,0]"/>
  </node>
</node></hierarchy>
