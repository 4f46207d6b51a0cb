//! Turns the one list of operators into [`super::Step`] and the look-ups by an operator's name.

/// Each line gives an operator's name in scenes, its variant, and what defines it.
macro_rules! operators {
    (
        with_options { $($name:literal => $Variant:ident($Options:ty) by $define:expr,)+ }
        without_options { $($plain_name:literal => $Plain:ident by $definition:expr,)+ }
    ) => {
        /// One operator with its options, as a step of a scene.
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
        #[serde(tag = "op", rename_all = "snake_case")]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Step {
            $($Plain,)+
            $($Variant($Options),)+
        }

        impl Step {
            pub(crate) const NAMES: &[&str] = &[$($name,)+ $($plain_name,)+];

            pub(crate) fn name(&self) -> &'static str {
                match self {
                    $(Self::$Plain => $plain_name,)+
                    $(Self::$Variant(_) => $name,)+
                }
            }

            /// None if no operator has this name.
            pub(crate) fn read<'de, D: serde::Deserializer<'de>>(
                name: &str,
                options: D,
            ) -> Option<Result<Self, D::Error>> {
                use serde::Deserialize;
                Some(match name {
                    $($plain_name => list::NoOptions::deserialize(options).map(|_| Self::$Plain),)+
                    $($name => Deserialize::deserialize(options).map(Self::$Variant),)+
                    _ => return None,
                })
            }

            pub(crate) fn definition(&self) -> Box<dyn Definition> {
                match self {
                    $(Self::$Plain => Box::new($definition),)+
                    $(Self::$Variant(options) => Box::new($define(options)),)+
                }
            }

            /// A step of each operator, with its usual options.
            pub(crate) fn all() -> Vec<Self> {
                vec![$(Self::$Plain,)+ $(Self::$Variant(Default::default()),)+]
            }
        }
    };
}
pub(super) use operators;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NoOptions {}
